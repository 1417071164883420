"""Evaluates a policy's expressions on what it selected."""

import json
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from harness.cel.parser import parse
from harness.cel.values import type_name
from harness.kube.flags import command_line
from harness.model import FieldPath, Json, Manifest, Release
from harness.model.paths import dig, select
from harness.policy.compiling import PLACEHOLDER
from harness.policy.expressions import Deferred, ExpressionError, Machine
from harness.policy.matching import as_list, parse_path
from harness.policy.subjects import Subject
from harness.policy.variables import bindings, present

_LONGEST_VALUE = 200


class Breach(NamedTuple):
    manifest: Manifest | None
    path: FieldPath | None
    message: str = ""
    hint: str = ""
    certain: bool = True
    cause: str | None = None
    """Why there is no verdict, if there is none."""


class _NoCondition(ExpressionError):
    pass


def judge(entry: Json, scope: str, selected: list[Subject], release: Release) -> Iterator[Breach]:
    machine = Machine()
    for subject in selected:
        shared = bindings(subject, scope, release)
        for inner, item in _items(entry, subject):
            variables = shared | item
            for name, text in entry.get("let", {}).items():
                variables[name] = Deferred(cache(partial(machine.evaluate, parse(text), dict(variables))))
            trial = _Trial(entry, machine, variables, subject)
            try:
                if trial.holds("when") and not trial.holds("require"):
                    texts = trial.fill("message"), trial.fill("hint")
                    yield Breach(
                        subject.manifest, _place(entry, subject, inner), *texts, trial.holds("error-if")
                    )
            except ExpressionError as error:
                hint = "compare the value with something" if isinstance(error, _NoCondition) else ""
                yield Breach(subject.manifest, _place(entry, subject, inner), hint=hint, cause=str(error))


def _items(entry: Json, subject: Subject) -> Iterator[tuple[FieldPath, Json]]:
    if "each" not in entry:
        yield (), {}
    for pattern in as_list(entry.get("each")):
        for path, item in select(subject.body, *parse_path(pattern)):
            yield path, {"item": present(item)}


def _place(entry: Json, subject: Subject, inner: FieldPath) -> FieldPath | None:
    """The field that `at` names, as far as the object has it."""
    at = entry.get("at", "")
    if subject.manifest is None or subject.file:
        return subject.path or None
    if at.startswith("-") and subject.container:
        if uses := command_line(subject.container).named(at):
            return uses[-1].path
        at = "args" if "args" in subject.body else "command"
    steps = (*inner, *parse_path(at))
    while steps and dig(subject.body, *steps) is None:
        steps = steps[:-1]
    return (*subject.path, *steps) or None


class _Trial(NamedTuple):
    entry: Json
    machine: Machine
    variables: Json
    subject: Subject

    def holds(self, key: str) -> bool:
        """Whether one of the entry's conditions is true; one that is left out is."""
        try:
            value = self.machine.run(self.entry[key], self.variables) if key in self.entry else True
        except ExpressionError as error:
            raise ExpressionError(f"{key}: {error}") from None
        if not isinstance(value, bool):
            raise _NoCondition(f"{key}: its value is of type {type_name(value)}, not true or false")
        return value

    def fill(self, key: str) -> str:
        template = self.entry.get(key) or ""
        return PLACEHOLDER.sub(lambda found: "${" if found[1] is None else self.shown(found[1]), template)

    def shown(self, text: str) -> str:
        if self.subject.manifest and self.subject.manifest.kind == "Secret":
            return "<secret>"
        try:
            value = self.machine.run(text, self.variables)
        except ExpressionError:
            return "<unknown>"
        shown = ", ".join(map(_text, value)) if isinstance(value, list) else _text(value)
        return shown if len(shown) <= _LONGEST_VALUE else f"{shown[:_LONGEST_VALUE]}..."


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(
        value, default=lambda opaque: getattr(opaque, "text", "") or type_name(opaque), skipkeys=True
    )
