"""Explains a false requirement: which values decided it, and where in the object they stand."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from harness.cel.syntax import Call, Constant, Expr, Loop, Name, Select
from harness.cel.values import NONE, Opaque, type_name
from harness.kube.flags import command_line
from harness.model import FieldPath, Manifest, Release, format_path
from harness.model.paths import dig, leaves
from harness.policy.expressions import ExpressionError, PolicyEvaluator
from harness.policy.subjects import Subject, subjects

HIDDEN = "<secret>"
_LONGEST_VALUE = 200
_MOST_VALUES = 5
_PUBLIC_IN_SECRET = ("apiVersion", "kind", "metadata", "type", "immutable")
_CREDENTIAL = re.compile(r"pass|pwd|token|secret|key|credential", re.IGNORECASE)
_SCOPE_OF_LIST = {"objects": "object", "containers": "container", "configs": "config"}


class _Origin(NamedTuple):
    """An origin is the field that a value was read from."""

    manifest: Manifest | None
    """None stands for the chart's values."""
    path: FieldPath
    exact: bool = True
    """False means that the value was parsed out of the field, as a flag is out of an argument."""

    def below(self, step: Any) -> "_Origin":
        return self._replace(path=(*self.path, step)) if self.exact and type(step) in (str, int) else self


@dataclass
class _TraceStep:
    """A step is one evaluation of one node of the expression."""

    node: Expr
    value: Any = NONE
    origin: _Origin | None = None
    parts: list["_TraceStep"] = field(default_factory=list)

    def walk(self) -> Iterator["_TraceStep"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class PolicyExplainer(PolicyEvaluator):
    """Evaluates a requirement once more and records each step, so that one that holds costs nothing."""

    def __init__(self, release: Release, subject: Subject, item_path: FieldPath) -> None:
        super().__init__()
        self._release, self._subject = release, subject
        self._open = [_TraceStep(Constant(None))]
        self._origins: dict[int, _Origin] = {}
        self._secret_ids: set[int] = set()
        self._variables = {"values": _Origin(None, ())}
        if manifest := subject.manifest:
            own = _Origin(manifest, subject.path, exact=not subject.file)
            self._variables |= {
                "object": _Origin(manifest, ()),
                "pod": _Origin(manifest, subject.pod.path if subject.pod else ()),
                "image": _Origin(manifest, (*subject.path, "image"), exact=False),
                "item": own._replace(path=(*own.path, *item_path)) if own.exact else own,
                **dict.fromkeys(("container", "config", "file"), own),
            }

    def explain(self, text: str, variables: Mapping[str, Any]) -> tuple[str, FieldPath | None]:
        """Return a line for each deciding value, and the first such field of the subject's object."""
        with suppress(ExpressionError):
            self.run(text, variables)
        root = self._open[0].parts[0]
        cautious = any(map(self._is_secret, root.walk()))
        deciding = list(_deciding(root))
        lines = list(dict.fromkeys(self._describe(step, cautious) for step in deciding))
        if more := len(lines[_MOST_VALUES:]):
            lines[_MOST_VALUES:] = [f"and {more} more"]
        origins = (part.origin for step in deciding for part in step.walk() if part.origin)
        own = (origin.path for origin in origins if origin.manifest is self._subject.manifest is not None)
        return "\n".join(lines), next(own, None)

    def evaluate(self, node: Expr, scope: Mapping[str, Any]) -> Any:
        step = _TraceStep(node)
        self._open[-1].parts.append(step)
        self._open.append(step)
        try:
            value = super().evaluate(node, scope)
        finally:
            self._open.pop()
        step.value = next(iter(value.value), NONE) if type_name(value) == "optional" else value
        step.origin = self._origin_of(step)
        self._remember(step)
        return value

    def _origin_of(self, step: _TraceStep) -> _Origin | None:
        first = step.parts[0].origin if step.parts else None
        match step.node:
            case Select(_, name, _) if first:
                return first.below(name)
            case Call("_[_]" | "_[?_]" | "_?._") if first:
                return first.below(step.parts[1].value)
            case Call(".flag") if first and (container := self._subject.container):
                uses = command_line(container).named(step.parts[1].value)
                path = uses[-1].path if uses and first.path == container.path else first.path
                return _Origin(first.manifest, path, exact=False)
            case Name(name):
                for loop in reversed(self._open):
                    if isinstance(loop.node, Loop) and name in loop.node.variables and loop.parts[1:]:
                        return self._origins.get(id(step.value)) or _item_origin(loop.parts[0], step.value)
                return self._variables.get(name) or first or self._origins.get(id(step.value))
        return self._origins.get(id(step.value))

    def _remember(self, step: _TraceStep) -> None:
        """Note where each map came from, so that it is known again after `filter`, `map` or `let`."""
        value, origin = step.value, step.origin
        match step.node:
            case Select(Name("release"), name) if name in _SCOPE_OF_LIST and not step.parts:
                for item, subject in zip(value, subjects(self._release, _SCOPE_OF_LIST[name]), strict=True):
                    self._origins[id(item)] = _Origin(subject.manifest, subject.path, not subject.file)
        if origin and isinstance(value, dict | list):
            self._origins[id(value)] = origin
            for index, item in enumerate(value if isinstance(value, list) else ()):
                if isinstance(item, dict):
                    self._origins[id(item)] = origin.below(index)
        if dig(value, "kind") == "Secret":
            self._secret_ids.update(id(item) for key, item in value.items() if key not in _PUBLIC_IN_SECRET)

    def _is_secret(self, step: _TraceStep) -> bool:
        if id(step.value) in self._secret_ids:
            return True
        if step.origin is None:
            in_secret_file = self._subject.file and self._subject.file.owner.kind == "Secret"
            return bool(in_secret_file)
        manifest, path, _ = step.origin
        if manifest:
            return manifest.kind == "Secret" and bool(path) and path[0] not in _PUBLIC_IN_SECRET
        stored = self._release.derived(_secret_texts)
        return any(
            _CREDENTIAL.search(format_path((*path, *at)[-1:])) or _spellings(value) & stored
            for at, value in leaves(step.value)
            if _is_flat(step.value) and not isinstance(value, bool | dict | list)
        )

    def _describe(self, step: _TraceStep, cautious: bool) -> str:
        """Describe a step's value. With `cautious`, hide any computed value, as it may hold a secret."""
        name, origin = _source_text(step.node), step.origin
        if origin and origin.manifest and origin.exact:
            owner = "" if origin.manifest is self._subject.manifest else f"{origin.manifest.ref} "
            name = f"{owner}{format_path(origin.path)}".strip() or name
        if isinstance(step.node, Select) and step.node.tests_presence:
            return f"{name} is {'set' if step.value is True else 'not set'}"
        if step.value is NONE:
            return f"{name} is not set"
        if not _is_flat(step.value):
            return f"{name} is a {type_name(step.value)} of size {len(step.value)}"
        if self._is_secret(step) or (cautious and not (origin and origin.exact)):
            return f"{name} is {HIDDEN}"
        return f"{name} is {shortened(as_json(step.value))}"


def as_json(value: Any) -> str:
    """Return a CEL value as JSON; a value that JSON lacks, such as a quantity, becomes its text."""

    def opaque(item: Any) -> str:
        return getattr(item, "text", "") or type_name(item)

    return json.dumps(value, default=opaque, skipkeys=True, ensure_ascii=False)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _deciding(step: _TraceStep) -> Iterator[_TraceStep]:
    """Yield the operands that made a condition come out as it did."""
    match step.node:
        case Constant() | Name(name="@result" | "__result__"):
            return
        case Call("_&&_" | "_||_"):
            parts = [part for part in step.parts if part.value is step.value]
        case Loop(step=body) if isinstance(step.value, bool):
            rounds = [part for part in step.parts if part.node is body and part.value is step.value]
            # The items on which the test got furthest are the nearest misses.
            sizes = [sum(1 for _ in each.walk()) for each in rounds]
            longest = max(sizes, default=0)
            nearest = [each for each, size in zip(rounds, sizes, strict=True) if size == longest]
            parts = nearest or step.parts[:1]
        case Call("_[_]" | "_[?_]" | "_?._"):
            parts = [step]
        case Call(".orValue" | ".hasValue" | ".value" | "[]" | "{}"):
            parts = step.parts
        case Call("_?_:_") if isinstance(step.value, bool):
            parts = step.parts[::-1]
        case Call() | Name() if isinstance(step.value, bool | Opaque) and step.parts:
            # A quantity or a duration reads best as the text that it was made from.
            parts = step.parts
        case _:
            parts = [step]
    for part in parts:
        yield from [step] if part is step else _deciding(part)


def _item_origin(collection: _TraceStep, item: Any) -> _Origin | None:
    if collection.origin and isinstance(collection.value, list) and item in collection.value:
        return collection.origin.below(collection.value.index(item))
    return None


def _is_flat(value: Any) -> bool:
    """Tell whether a value is a scalar, or a collection of scalars that is no Secret."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return dig(value, "kind") != "Secret" and not any(isinstance(item, dict | list) for item in items)


def _secret_texts(release: Release) -> set[str]:
    fields = ([each.body.get("data"), each.body.get("stringData")] for each in release.of_kind("Secret"))
    return {str(value) for _, value in leaves(list(fields)) if value}


def _spellings(value: Any) -> set[str]:
    return {str(value), b64encode(str(value).encode(errors="replace")).decode()}


def _source_text(node: Expr) -> str:
    """Spell a node as CEL, with the body of a macro left out."""
    match node:
        case Constant(value):
            return as_json(value)
        case Name(name):
            return name
        case Select(operand, name, _) | Call("_?._", (operand, Constant(name))):
            return f"{_source_text(operand)}.{name}"
        case Call("_[_]" | "_[?_]", (operand, index)):
            return f"{_source_text(operand)}[{_source_text(index)}]"
        case Call(function, arguments):
            texts = list(map(_source_text, arguments))
            if function.startswith("."):
                return f"{texts[0]}{function}({', '.join(texts[1:])})"
            if function.count("_") == len(texts) and not function[0].isalpha():
                return "(" + function.replace("_", " {} ").format(*texts).strip() + ")"
            return (
                f"[{', '.join(texts)}]" if function == "[]" else f"{function.strip('@')}({', '.join(texts)})"
            )
    assert isinstance(node, Loop)
    return f"{_source_text(node.over)}.(...)"
