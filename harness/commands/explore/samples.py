"""Chooses the sample values that are worth giving each option."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from harness.commands.explore.edges import edge_samples
from harness.commands.explore.options import AS_TEXT, ChartOption, OptionIndex
from harness.commands.explore.saving import as_yaml
from harness.commands.explore.settings import Setting, Trust
from harness.commands.explore.typical import second, typical, word_for
from harness.template.analysis.conditions import EACH, ValuePath
from harness.template.analysis.evaluation import value_at
from harness.template.analysis.fields import is_inline, is_key
from harness.template.analysis.records import UseKind

_AS_ITEMS = frozenset({UseKind.RANGED, UseKind.LISTED, UseKind.KEYED})
_SERVICE_TYPES = ("ClusterIP", "NodePort", "LoadBalancer")
# Users add to these; any other default that is not empty is left as the chart's author made it.
_ADDITIVE = ("labels", "annotations", "nodeselector", "tolerations")
_MAX_EXAMPLES = 2
# These fields name another object or one of its keys, so an awkward text is not legal in them.
_REFERENCES = ("key", "name", "secretName", "claimName", "serviceAccountName", "namespace")
# Two entries at every level would make a deeply nested list exponentially large.
_MAX_DOUBLED_LEVELS = 3


class SampleValues:
    def __init__(self, options: OptionIndex) -> None:
        self._options = options
        self._known = options.known
        self.of = cache(self._of)

    def _of(self, path: ValuePath) -> list[Setting]:
        """Return the samples for an option, the likeliest first."""
        default = value_at(self._options.defaults, path)
        types, listed = self._options.schema_types(path), self._options.schema_lists(path, "enum")
        candidates = list(self._candidates(path, default))
        if all(setting.trust < Trust.SWITCH for setting in candidates):
            candidates += edge_samples(self._options, path, candidates)
        # A list has no fields by name.
        if set(self._known[path].children) - {EACH} and not isinstance(default, list):
            candidates = [setting for setting in candidates if not isinstance(setting.value, list)]
        if default is None and not self._known[path].examples:
            candidates = [_by_use(setting, self._known[path]) for setting in candidates]
        allowed = [
            setting
            for setting in dict.fromkeys(candidates)
            if setting.value != default
            if (not types or isinstance(setting.value, types)) and (not listed or setting.value in listed)
        ]
        return sorted(allowed, key=lambda s: (s.trust is Trust.LEGAL, -min(s.trust, Trust.TYPICAL)))

    def plainer(self, setting: Setting) -> Setting | None:
        """Return an ordinary sample to stand in for an awkward text, if the option has one."""
        texts = setting.value if isinstance(setting.value, list) else [setting.value]
        is_text = "{{" in setting.text or all(isinstance(text, str) for text in texts)
        if setting.trust is not Trust.LEGAL or not is_text:
            return None
        plain = (s for s in self.of(setting.path) if Trust.DOUBTFUL < s.trust < Trust.LEGAL)
        return next(plain, None) if setting.path in self._known else None

    def _candidates(self, path: ValuePath, default: Any) -> Iterator[Setting]:
        option = self._known[path]
        choices = [choice for choice in self._options.schema_lists(path, "enum") if choice]
        # It is another sort of Service altogether: a chart that supports it has a branch for it.
        choices = [choice for choice in choices if choice != "ExternalName"]
        choices += _SERVICE_TYPES if default in _SERVICE_TYPES else ()
        choices += (True, False) if self._options.is_switch(path) else ()
        yield from (Setting.of(path, choice, Trust.SWITCH) for choice in choices)
        if choices or (default and isinstance(default, dict) and set(option.children) - {EACH}):
            return
        yield from (usual := self._usual(path, default))
        examples = [*option.examples, *self._options.schema_lists(path, "examples")]
        if isinstance(default, list) and len(default) == 1 and option.children:
            examples.append(default)
        for example in examples[: 1 if usual else _MAX_EXAMPLES]:
            yield Setting.of(path, _two_entries(example), Trust.TYPICAL)
        if not default:
            yield from (Setting.of(path, value, Trust.GUESSED) for value in option.compared)
        if not usual and not default:
            invented = self._invented(path, default)
            yield replace(invented, trust=Trust.DOUBTFUL) if examples else invented

    def _usual(self, path: ValuePath, default: Any) -> list[Setting]:
        """Return samples from typical.yaml, chosen by the field that the value fills and by its key."""
        option = self._known[path]
        if default and isinstance(default, list | dict) and not path[-1].lower().endswith(_ADDITIVE):
            return []
        if path[-1] == EACH:
            return []
        item = self._known[*path, EACH] if EACH in option.children else ChartOption()
        landings = [fields[-1] for fields in self._options.landings(path)]
        by_key = typical(path[-1], path, lambda value: _fits(value, default, option, item))
        is_reference = any(field in _REFERENCES for field in landings)
        by_key = [s for s in by_key if not self._is_senseless(s, is_reference)]
        if UseKind.DUMPED in option.kinds and (not default or isinstance(default, dict | list)):
            # An empty map often stands for a list too; the field knows better.
            by_field = _filling(landings, path, type(default) if option.examples or default else None)
            is_listed = isinstance(default, list) or typical(path[-1], path, lambda v: isinstance(v, list))
            if by_field and isinstance(by_field[0].value, list) and not is_listed:
                # Only the indentation says that it is a list, and a map that continues an item looks alike.
                by_field = [replace(setting, trust=Trust.DOUBTFUL) for setting in by_field]
            if by_field:
                return by_field + [_guess(setting) for setting in by_key[:1] if _alike(setting, by_field[0])]
        if by_key or default:
            return by_key
        for field in landings:
            if found := typical(field, path, lambda value: _fits(value, default, option, item)):
                is_sure = isinstance(found[0].value, list | dict) or field in _REFERENCES[1:]
                return found if is_sure else [_guess(found[0])]
        if not option.children and any(
            use.kind in AS_TEXT and not is_inline(use.site) for use in option.uses
        ):
            # YAML given as text, mostly for `tpl`.
            by_field, by_name = (_filling(names, path, None)[:1] for names in (landings, [path[-1]]))
            trust = Trust.GUESSED if default == "" and by_field and by_field == by_name else Trust.DOUBTFUL
            return [Setting.of(path, as_yaml(block.value), trust) for block in by_field or by_name]
        return []

    def _is_senseless(self, setting: Setting, is_reference: bool) -> bool:
        """Return whether an awkward text is one that no user could mean for its option."""
        if setting.trust is not Trust.LEGAL or not isinstance(setting.value, str):
            return False
        siblings = self._known[setting.path[:-1]].children
        if "@sha256:" in setting.value:
            return any(key.lower().endswith(("digest", "sha", "sha256")) for key in siblings)
        key = setting.path[-1].lower()
        # Beside the name of a Secret, `secretKey` is a key in it and no password.
        names_a_key = key.endswith("key") and (
            "existing" in key or any(name.lower().endswith("secretname") for name in siblings)
        )
        # Only its name suggests that such an item's field is a text, as in `revokeToken`.
        if EACH in setting.path and "@" in setting.value and not self._known[setting.path].examples:
            return True
        names_a_key = names_a_key or any(is_key(use.site) for use in self._options.written(setting.path))
        return names_a_key or (is_reference and "override" not in key)

    def _invented(self, path: ValuePath, default: Any) -> Setting:
        option, word = self._known[path], word_for(path)
        kinds = option.kinds
        shape = type(default) if default is not None else next(iter(self._options.schema_types(path)), None)
        if EACH in option.children or kinds & _AS_ITEMS:
            item = self._filler((*path, EACH))
            if not self._known[*path, EACH].children and ("metadata", "namespace") in self._options.landings(
                path
            ):
                return Setting.of(path, [f"{word}-a", f"{word}-b"], Trust.TYPICAL)
            pair = [item.value, second(item.value)][: 2 if path.count(EACH) < _MAX_DOUBLED_LEVELS else 1]
            keyed = shape is dict or (shape is not list and UseKind.KEYED in kinds)
            value = dict(zip((f"{word}-a", f"{word}-b"), pair, strict=False)) if keyed else pair
            # The default says that it is a list, and the template takes it for a map.
            is_unclear = shape is list and UseKind.KEYED in kinds
            return Setting.of(path, value, min(item.trust, Trust.DOUBTFUL if is_unclear else Trust.GUESSED))
        if option.children:
            # The fields that are not asked about first are those that the chart counts on.
            needed = [key for key in option.children if UseKind.TESTED not in self._known[*path, key].kinds]
            fields = {key: self._filler((*path, key)) for key in needed or list(option.children)[:1]}
            trust = min(Trust.GUESSED, *(setting.trust for setting in fields.values()))
            return Setting.of(path, {key: setting.value for key, setting in fields.items()}, trust)
        if shape in (dict, list) or UseKind.DUMPED in kinds:
            plain = [word] if shape is list else {word: word}
            return Setting.of(path, plain, Trust.GUESSED if shape in (dict, list) else Trust.DOUBTFUL)
        if shape is int or UseKind.NUMBER in kinds:
            return Setting.of(path, 3, Trust.GUESSED)
        # Where a value has a line to itself, it is meant to be YAML or some other language.
        inline = kinds != {UseKind.TESTED} and all(
            is_inline(u.site) for u in option.uses if u.kind in AS_TEXT
        )
        return Setting.of(path, word, Trust.GUESSED if inline else Trust.DOUBTFUL)

    def _filler(self, path: ValuePath) -> Setting:
        if (default := value_at(self._options.defaults, path)) is not None:
            return Setting.of(path, default, Trust.TYPICAL)
        return next(iter(self.of(path)), Setting.of(path, word_for(path), Trust.DOUBTFUL))


def _by_use(setting: Setting, option: ChartOption) -> Setting:
    """Doubt a list whose keys the template uses, and a text that it writes as a block of YAML."""
    is_block = any(use.kind is UseKind.DUMPED and not is_inline(use.site) for use in option.uses)
    unlikely = list if UseKind.KEYED in option.kinds else str if is_block else ()
    return replace(setting, trust=Trust.DOUBTFUL) if isinstance(setting.value, unlikely) else setting


def _fits(value: Any, default: Any, option: ChartOption, item: ChartOption) -> bool:
    """Return whether a value has the shape that the default and the templates call for."""
    kinds = option.kinds
    if isinstance(default, list | dict) and not isinstance(value, type(default)):
        return False
    if not isinstance(value, list | dict):
        same_type = not default or isinstance(value, str) == isinstance(default, str)
        if default and isinstance(default, str) and _form(default) != _form(str(value)):
            return False
        return same_type and not kinds & _AS_ITEMS and not option.children
    if kinds & AS_TEXT and UseKind.DUMPED not in kinds:
        # A list that is printed as it is passes for YAML only while it has one item.
        return default == [] and isinstance(value[0], str) and not kinds & {UseKind.TEXT, *_AS_ITEMS}
    if not isinstance(default or [], list | dict):
        return False
    if isinstance(value, dict):
        if item.children or (set(option.children) - {EACH} and UseKind.DUMPED not in kinds):
            return set(value) <= set(option.children)
        return bool(kinds & {UseKind.DUMPED, UseKind.KEYED}) or not kinds & _AS_ITEMS
    if item.children and not item.kinds & {UseKind.DUMPED, *AS_TEXT}:
        return isinstance(value[0], dict) and set(value[0]) <= set(item.children)
    as_text = item.kinds & AS_TEXT or (UseKind.LISTED in kinds and not item.children)
    return isinstance(value[0], str) or UseKind.DUMPED in item.kinds or not as_text


def _form(text: str) -> tuple[bool, bool]:
    """Tell whether a text is a URL, and whether it brings its own quotes."""
    return "://" in text, text.startswith('"')


def _filling(fields: list[str], path: ValuePath, shape: type | None) -> list[Setting]:
    """Return samples for a value that is copied into a Kubernetes field, in that field's shape."""
    for field in fields:
        found = typical(field, path, lambda value: isinstance(value, list | dict))
        if found and shape in (None, type(None), type(found[0].value)):
            return [setting for setting in found if _outline(setting.value) == _outline(found[0].value)]
    return []


def _outline(value: Any) -> tuple[type, type | None]:
    return type(value), type(value[0]) if isinstance(value, list) else None


def _alike(first: Setting, other: Setting) -> bool:
    return _outline(first.value) == _outline(other.value)


def _guess(setting: Setting) -> Setting:
    return replace(setting, trust=min(setting.trust, Trust.GUESSED))


def _two_entries(example: Any) -> Any:
    if isinstance(example, list) and len(example) == 1 and not str(example[0]).startswith("-"):
        return example + [other for other in [second(example[0])] if other != example[0]]
    return example
