"""Models Helm's template functions on symbolic values. A function with no model reads all its arguments."""

from collections.abc import Callable
from typing import Protocol

from harness.template.analysis.comparisons import COMPARISONS, compare
from harness.template.analysis.conditions import EACH, UNKNOWN, Condition, all_of, negate
from harness.template.analysis.records import UseKind
from harness.template.analysis.symbols import (
    ANYTHING,
    Collection,
    Context,
    Derived,
    KnownValue,
    Predicate,
    Symbol,
    Symbolic,
    ValueRef,
    constant,
    just,
    list_of,
    size,
    truth,
    when,
)


class FunctionHost(Protocol):
    guard: Condition

    def use(self, value: Symbolic, kind: UseKind) -> None: ...
    def spend(self, steps: int) -> None: ...
    def limited(self, value: Symbolic) -> Symbolic: ...
    def field(self, value: Symbolic, name: str) -> Symbolic: ...
    def demand(self, needs: Condition) -> None: ...
    def include(self, name: object, argument: Symbolic) -> Symbolic: ...
    def expand(self, text: Symbolic, argument: Symbolic) -> None: ...


MAX_CONSTANT_LENGTH = 1000

Arguments = list[Symbolic]
Model = Callable[[FunctionHost, Arguments], Symbolic]

_TRANSPARENT = {
    UseKind.DUMPED: "toYaml mustToYaml toYamlPretty toJson mustToJson toPrettyJson toRawJson toToml",
    UseKind.QUOTED: "quote squote",
    UseKind.TEXT: "b64enc b64dec lower upper title trim trimSuffix trimPrefix trimAll trunc replace indent "
    "nindent sha256sum regexReplaceAll regexReplaceAllLiteral nospace",
    UseKind.NUMBER: "int int64 float64 atoi",
    UseKind.PRINTED: "toString",
    UseKind.LISTED: "join sortAlpha toStrings",
    UseKind.KEYED: "keys",
}
_TRANSPARENT_KINDS = {name: kind for kind, names in _TRANSPARENT.items() for name in names.split()}
_OPAQUE = {
    **dict.fromkeys(("add", "add1", "sub", "mul", "div", "max", "min", "until"), UseKind.NUMBER),
    **dict.fromkeys(("split", "splitList", "regexMatch", "fromYaml", "semver", "base", "dir"), UseKind.TEXT),
}
_COMPARED = {
    **dict.fromkeys(("hasKey", "kindIs", "typeIs"), UseKind.TESTED),
    **dict.fromkeys(("gt", "ge", "lt", "le"), UseKind.NUMBER),
    **dict.fromkeys(("has", "mustHas"), UseKind.LISTED),
}


def apply(reader: FunctionHost, name: str, arguments: Arguments) -> Symbolic:
    model, least = _MODELS.get(name, (None, 0))
    if model and len(arguments) >= least:
        return model(reader, arguments)
    kind = _TRANSPARENT_KINDS.get(name) or _OPAQUE.get(name) or _COMPARED.get(name, UseKind.OTHER)
    for argument in arguments:
        reader.use(argument, kind)
    if name in COMPARISONS and arguments:
        if name == "hasKey" and len(arguments) == 2:
            reader.use(_index(reader, arguments), UseKind.TESTED)
        reader.spend(len(arguments[0]) * sum(map(size, arguments[1:])))
        return just(Predicate(compare(name, arguments[0], arguments[1:])))
    if name in _TRANSPARENT_KINDS and arguments:
        return as_text(arguments[1 if name.startswith("regex") and len(arguments) > 1 else -1])
    return ANYTHING


def as_text(value: Symbolic, length: bool = False) -> Symbolic:
    """Return what is still known of a value once it has been turned into text."""
    ways = []
    for condition, symbol in value:
        if isinstance(symbol, ValueRef):
            symbol = Derived(symbol.path, length)
        elif isinstance(symbol, Collection) or length:
            symbol = Predicate(truth(just(symbol)))
        elif isinstance(symbol, KnownValue):
            symbol = KnownValue(symbol.value, exact=False)
        ways.append((condition, symbol))
    return tuple(ways)


def _tested(reader: FunctionHost, value: Symbolic) -> Condition:
    reader.use(value, UseKind.TESTED)
    return truth(value)


def _coalesce(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    for argument in arguments:
        reader.use(argument, UseKind.TESTED)
    *earlier, result = arguments
    for choice in reversed(earlier):
        filled = truth(choice)
        result = reader.limited(when(filled, choice) + when(negate(filled), result))
    return result


def _or(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    """Model `or` without splitting by which argument is set first, which gives simpler conditions."""
    ways = [when(_tested(reader, argument), argument) for argument in arguments]
    return tuple(way for choice in ways for way in choice)


def _and(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    earlier = all_of([_tested(reader, argument) for argument in arguments[:-1]])
    return when(earlier, arguments[-1])


def _ternary(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    chosen = _tested(reader, arguments[2])
    return when(chosen, arguments[0]) + when(negate(chosen), arguments[1])


def _required(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    reader.demand(_tested(reader, arguments[1]))
    return arguments[1]


def _fail(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    reader.use(arguments[0], UseKind.OTHER)
    reader.demand(False)
    return ()


def _key(reader: FunctionHost, key: Symbolic) -> list[tuple[Condition, str]]:
    reader.use(key, UseKind.PRINTED)
    named = [
        (condition, symbol.value)
        for condition, symbol in key
        if isinstance(symbol, KnownValue) and symbol.exact and isinstance(symbol.value, str)
    ]
    return named if named and len(named) == len(key) else [(True, EACH)]


def _index(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    value = arguments[0]
    for key in arguments[1:]:
        ways = (way for chosen, name in _key(reader, key) for way in when(chosen, reader.field(value, name)))
        value = reader.limited(tuple(ways))
    return value


def _dig(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    return _coalesce(reader, [_index(reader, [arguments[-1], *arguments[:-2]]), arguments[-2]])


def _pluck(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    return _list(reader, [_index(reader, [source, arguments[0]]) for source in arguments[1:]])


def _dict(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    built = Collection()
    for key, value in zip(arguments[::2], arguments[1::2], strict=False):
        for _, name in _key(reader, key):
            built.entries[name] = reader.limited(built.entries.get(name, ()) + value)
    return just(built)


def _list(_: FunctionHost, arguments: Arguments) -> Symbolic:
    return list_of(tuple(way for argument in arguments for way in argument))


def _append(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    return _list(reader, [_item(reader, arguments[:1]), arguments[1]])


def _item(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    lists = tuple(way for argument in arguments for way in argument)
    reader.use(tuple(way for way in lists if isinstance(way[1], ValueRef)), UseKind.LISTED)
    return reader.field(lists, EACH)


def _set(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    target, key, value = arguments[:3]
    # Where the change is seen is not followed, so all of the value counts as read.
    reader.use(value, UseKind.OTHER)
    for _, name in _key(reader, key):
        for _, symbol in target:
            if isinstance(symbol, Collection):
                symbol.entries[name] = reader.limited(
                    when(reader.guard, value) + symbol.entries.get(name, ())
                )
    return target


def _merge(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    sources = tuple(way for argument in arguments[1:] for way in argument)
    targets = [symbol for _, symbol in arguments[0] if isinstance(symbol, Collection)]
    for target in targets:
        for condition, source in sources:
            if source is not target:
                _merge_into(reader, target, condition, source)
    if targets and len(targets) == len(arguments[0]):
        return arguments[0]
    reader.use(tuple(way for way in sources if not isinstance(way[1], Context)), UseKind.OTHER)
    return arguments[0] + sources


def _merge_into(reader: FunctionHost, target: Collection, condition: Condition, source: Symbol) -> None:
    known = source if isinstance(source, Collection) else Collection(merged=just(source))
    target.merged = reader.limited(target.merged + when(condition, known.merged))
    for name, entry in known.entries.items():
        target.entries[name] = reader.limited(target.entries.get(name, ()) + when(condition, entry))


def _print(reader: FunctionHost, arguments: Arguments, layout: object = None) -> Symbolic:
    for argument in arguments:
        reader.use(argument, UseKind.PRINTED)
    pieces = [_piece(argument) for argument in arguments]
    gaps = [""] * (len(pieces) + 1) if layout is None else str(layout).split("%s")
    if all(isinstance(piece, str) for piece in pieces) and len(gaps) == len(pieces) + 1:
        text = "".join(f"{gap}{piece}" for gap, piece in zip(gaps, [*pieces, ""], strict=True))
        return just(KnownValue(text) if len(text) <= MAX_CONSTANT_LENGTH else Predicate(True))
    if len(arguments) == 1 and layout in (None, "%s", "%v", "%d"):
        return as_text(arguments[0])
    return just(Predicate(True if layout else UNKNOWN))


def _piece(value: Symbolic) -> object:
    symbol = value[0][1] if len(value) == 1 else None
    if isinstance(symbol, Context) and symbol.names == ("Template", "BasePath"):
        return "/".join((*symbol.scope, "templates"))
    return constant(value)


def _printf(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    reader.use(arguments[0], UseKind.TEXT)
    return _print(reader, arguments[1:], constant(arguments[0]) or "%?")


def _length(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    reader.use(arguments[0], UseKind.OTHER)
    return as_text(arguments[0], length=True)


def _include(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    reader.use(arguments[0], UseKind.TEXT)
    return reader.include(constant(arguments[0]), arguments[1])


def _tpl(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    reader.use(arguments[0], UseKind.TEXT)
    reader.expand(arguments[0], arguments[1])
    return as_text(arguments[0])


def _same(reader: FunctionHost, arguments: Arguments) -> Symbolic:
    for other in arguments[1:]:
        reader.use(other, UseKind.OTHER)
    return arguments[0]


_TABLE: list[tuple[str, Model, int]] = [
    ("default", lambda reader, arguments: _coalesce(reader, arguments[::-1]), 2),
    ("coalesce", _coalesce, 1),
    ("or", _or, 1),
    ("and", _and, 1),
    ("not empty", lambda reader, arguments: just(Predicate(negate(_tested(reader, arguments[0])))), 1),
    ("ternary", _ternary, 3),
    ("required", _required, 2),
    ("fail", _fail, 1),
    ("index get", _index, 1),
    ("dig", _dig, 3),
    ("pluck", _pluck, 2),
    ("dict", _dict, 0),
    ("list tuple", _list, 0),
    ("append mustAppend prepend mustPrepend", _append, 2),
    ("concat", lambda reader, arguments: _list(reader, [_item(reader, arguments)]), 1),
    ("first mustFirst last mustLast", _item, 1),
    ("set", _set, 3),
    ("merge mustMerge mergeOverwrite mustMergeOverwrite", _merge, 1),
    ("deepCopy mustDeepCopy omit pick unset uniq mustUniq compact without rest reverse", _same, 1),
    ("print", _print, 0),
    ("printf", _printf, 1),
    ("len", _length, 1),
    ("include", _include, 2),
    ("tpl", _tpl, 2),
]
_MODELS = {name: (model, least) for names, model, least in _TABLE for name in names.split()}
