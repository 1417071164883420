"""What policies and assertions share: CEL that must hold for everything that a `match` selects."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from harness.kube.flags import command_line
from harness.model import FieldPath, Json, Release
from harness.model.paths import dig, select
from harness.policy.expressions import Expression, ExpressionError, Variables
from harness.policy.matching import Match, as_list, parse_path
from harness.policy.subjects import Subject
from harness.policy.variables import declared, present, value_of

HIDDEN = "<secret>"
_LONGEST_VALUE = 200
# `${...}` may hold one level of braces, for a map; `$${` is a literal `${`.
_PLACEHOLDER = re.compile(r"\$\$\{|\$\{((?:[^{}]++|\{[^{}]*+\})*+)\}")


class Requirement:
    """Built from an entry of a policy file. Nothing is compiled until it is needed."""

    def __init__(self, entry: Json) -> None:
        self.entry = entry
        self.match = Match(entry.get("match") or {})
        self._expressions: dict[tuple[str, str | None, bool], Expression] = {}

    def variables(self, before: str | None = None) -> Variables:
        """What is in sight of the `let` called `before`, or else of the other expressions."""
        names = ["item"] if "each" in self.entry else []
        lets = list(self.entry.get("let", ()))
        names += lets[: lets.index(before)] if before else lets
        return *declared(self.match.scope), *((name, "dyn") for name in names)

    def expression(self, text: str, *, before: str | None = None, condition: bool = False) -> Expression:
        if (text, before, condition) not in self._expressions:
            self._expressions[text, before, condition] = Expression(text, self.variables(before), condition)
        return self._expressions[text, before, condition]

    def problems(self) -> Iterator[tuple[FieldPath, str]]:
        """Each part of the entry that can't work, and why."""
        if key := self.match.conflict():
            yield ("match", key), f"match: {key!r} does not go with the scope {self.match.scope!r}"
        taken = {name.partition(".")[0] for name, _ in declared(self.match.scope)} | {"item"}
        for name in sorted(taken.intersection(self.entry.get("let", ()))):
            yield ("let", name), f"let: {name!r} is a built-in variable"
        for path, expression in self._all_expressions():
            try:
                expression.compile()
            except ExpressionError as error:
                yield path, f"the CEL in {path[-1]!r} does not compile: {error}"

    def _all_expressions(self) -> Iterator[tuple[FieldPath, Expression]]:
        for name, text in self.entry.get("let", {}).items():
            yield ("let", name), self.expression(text, before=name)
        for key in ("when", "require", "error-if"):
            if key in self.entry:
                yield (key,), self.expression(self.entry[key], condition=True)
        for key in ("message", "hint"):
            for placeholder in _PLACEHOLDER.finditer(self.entry.get(key) or ""):
                if placeholder[1] is not None:
                    yield (key,), self.expression(placeholder[1])

    def targets(self, release: Release) -> Iterator["Target"]:
        for subject in self.match.select(release):
            if "each" not in self.entry:
                yield Target(self, release, subject)
            for pattern in as_list(self.entry.get("each")):
                for path, item in select(subject.body, *parse_path(pattern)):
                    yield Target(self, release, subject, path, {"item": present(item)})


@dataclass(frozen=True)
class Target:
    """One subject, or one `each` item in it, to hold to a requirement."""

    requirement: Requirement
    release: Release
    subject: Subject
    inner: FieldPath = ()
    values: Json = field(default_factory=dict)

    @property
    def secret(self) -> bool:
        return self.subject.manifest is not None and self.subject.manifest.kind == "Secret"

    def holds(self, key: str) -> bool:
        """Whether one of the entry's conditions is true; one that is left out is."""
        if (text := self.requirement.entry.get(key)) is None:
            return True
        try:
            return bool(self.requirement.expression(text, condition=True).evaluate(self._lookup))
        except ExpressionError as error:
            cause = "the cause is hidden, as it may quote the Secret" if self.secret else error
            raise ExpressionError(f"{key}: {cause}") from None

    def fill(self, template: str) -> str:
        return _PLACEHOLDER.sub(lambda match: "${" if match[1] is None else self._shown(match[1]), template)

    def path(self) -> FieldPath | None:
        """The field that `at` names, as far as the object has it."""
        subject, at = self.subject, self.requirement.entry.get("at", "")
        if subject.manifest is None or subject.file:
            return subject.path or None
        if at.startswith("-") and subject.container:
            if uses := command_line(subject.container).named(at):
                return uses[-1].path
            at = "args" if "args" in subject.body else "command"
        steps = (*self.inner, *parse_path(at))
        while steps and dig(subject.body, *steps) is None:
            steps = steps[:-1]
        return (*subject.path, *steps) or None

    def _shown(self, text: str) -> str:
        if self.secret:
            return HIDDEN
        try:
            value = self.requirement.expression(text).evaluate(self._lookup)
        except ExpressionError:
            return "<unknown>"
        shown = ", ".join(map(_text, value)) if isinstance(value, list) else _text(value)
        return shown if len(shown) <= _LONGEST_VALUE else f"{shown[:_LONGEST_VALUE]}..."

    def _lookup(self, name: str) -> Any:
        if name not in self.values:
            try:
                self.values[name] = self._compute(name)
            except ExpressionError as error:
                self.values[name] = error
        if isinstance(value := self.values[name], ExpressionError):
            raise value
        return value

    def _compute(self, name: str) -> Any:
        requirement = self.requirement
        if text := requirement.entry.get("let", {}).get(name):
            return requirement.expression(text, before=name).evaluate(self._lookup)
        return value_of(name, self.subject, requirement.match.scope, self.release)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, skipkeys=True)
