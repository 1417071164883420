"""Compiles a policy's expressions, and evaluates them on what it selected."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from harness.cel.parser import parse
from harness.cel.types import DYN
from harness.cel.values import type_name
from harness.kube.flags import command_line
from harness.model import FieldPath, Finding, Json, Manifest, Release, Severity
from harness.model.paths import dig, select, without_nulls
from harness.policy.explanation import HIDDEN, PolicyExplainer, as_json, shortened
from harness.policy.expressions import ExpressionError, LazyValue, PolicyEvaluator, type_of
from harness.policy.matching import as_list, parse_path
from harness.policy.subjects import Subject
from harness.policy.variables import bindings, scope_with, variable_types
from harness.rules.rule import Rule

CONDITIONS = ("when", "require", "error-if")
# `${...}` may hold one level of braces, for a map; `$${` is a literal `${`.
PLACEHOLDER = re.compile(r"\$\$\{|\$\{((?:[^{}]++|\{[^{}]*+\})*+)\}")


class PolicyViolation(NamedTuple):
    manifest: Manifest | None
    path: FieldPath | None
    message: str = ""
    hint: str = ""
    certain: bool = True
    cause: str | None = None
    """If the expressions could not be evaluated, this says why."""
    values: str = ""
    """These lines show the values that made the requirement false."""
    field: FieldPath = ()
    """This is where the first of those values stands."""

    def finding(self, rule: Rule, message: str, hint: str | None) -> Finding:
        severity = None if self.certain else Severity.WARNING
        finding = rule.finding(self.manifest, self.field or self.path, message, hint=hint, severity=severity)
        baseline_path = (self.path or ()) if self.field else None
        return replace(finding, details=self.values or None, baseline_path=baseline_path)


class _NoCondition(ExpressionError):
    pass


def compile_errors(entry: Json, scope: str) -> Iterator[tuple[FieldPath, str]]:
    variables = variable_types(scope) | ({"item": DYN} if "each" in entry else {})
    for path, text in _expressions(entry):
        name = path[-1]
        try:
            found = type_of(text, variables, scope_with)
        except ExpressionError as error:
            yield path, f"the CEL in {name!r} does not compile: {error}"
            return
        if path[0] == "let":
            if name in variables:
                yield path, f"let: {name!r} is a built-in variable"
            variables[name] = found
        elif name in CONDITIONS and found.name not in ("bool", "dyn"):
            yield path, f"{name!r} must be true or false, but its type is {found}"


def _expressions(entry: Json) -> Iterator[tuple[tuple[str, ...], str]]:
    yield from ((("let", name), text) for name, text in entry.get("let", {}).items())
    yield from (((key,), entry[key]) for key in CONDITIONS if key in entry)
    for key in ("message", "hint"):
        placeholders = PLACEHOLDER.finditer(entry.get(key) or "")
        yield from (((key,), each[1]) for each in placeholders if each[1] is not None)


def find_violations(
    entry: Json, scope: str, found: list[Subject], release: Release
) -> Iterator[PolicyViolation]:
    evaluator = PolicyEvaluator()
    for subject in found:
        shared = bindings(subject, scope, release)
        for inner, item in _items(entry, subject):
            evaluation = _Evaluation(entry, evaluator, _with_lets(entry, evaluator, shared | item), subject)
            manifest, path = subject.manifest, _path_of(entry, subject, inner)
            try:
                if not evaluation.holds("when") or evaluation.holds("require"):
                    continue
                message, hint = evaluation.fill("message"), evaluation.fill("hint")
                certain = evaluation.holds("error-if")
            except ExpressionError as error:
                hint = "compare the value with something" if isinstance(error, _NoCondition) else ""
                yield PolicyViolation(manifest, path, hint=hint, cause=str(error))
                continue
            explainer = PolicyExplainer(release, subject, inner)
            values, field = explainer.explain(entry["require"], _with_lets(entry, explainer, shared | item))
            # A message with placeholders already shows what its author chose to, and so does `at`.
            values = "" if PLACEHOLDER.search(entry.get("message") or "") else values
            field = _existing_part(manifest.body, field) if manifest and field and "at" not in entry else ()
            yield PolicyViolation(manifest, path, message, hint, certain, values=values, field=field)


def _with_lets(entry: Json, evaluator: PolicyEvaluator, variables: Json) -> Json:
    for name, text in entry.get("let", {}).items():
        variables[name] = LazyValue(cache(partial(evaluator.evaluate, parse(text), dict(variables))))
    return variables


def _existing_part(body: Any, path: FieldPath) -> FieldPath:
    while path and dig(body, *path) is None:
        path = path[:-1]
    return path


def _items(entry: Json, subject: Subject) -> Iterator[tuple[FieldPath, Json]]:
    if "each" not in entry:
        yield (), {}
    for pattern in as_list(entry.get("each")):
        for path, item in select(subject.body, *parse_path(pattern)):
            yield path, {"item": without_nulls(item)}


def _path_of(entry: Json, subject: Subject, inner: FieldPath) -> FieldPath | None:
    """Return the path of the field that `at` names, as far as the object has it."""
    at = entry.get("at", "")
    if subject.manifest is None or subject.file:
        return subject.path or None
    if at.startswith("-") and subject.container:
        if uses := command_line(subject.container).named(at):
            return uses[-1].path
        at = "args" if "args" in subject.body else "command"
    return (*subject.path, *_existing_part(subject.body, (*inner, *parse_path(at)))) or None


class _Evaluation(NamedTuple):
    entry: Json
    evaluator: PolicyEvaluator
    variables: Json
    subject: Subject

    def holds(self, key: str) -> bool:
        """Tell whether one of the entry's conditions is true. One that is left out is true."""
        try:
            value = self.evaluator.run(self.entry[key], self.variables) if key in self.entry else True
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
            return HIDDEN
        try:
            value = self.evaluator.run(text, self.variables)
        except ExpressionError:
            return "<unknown>"
        items = value if isinstance(value, list) else [value]
        return shortened(", ".join(item if isinstance(item, str) else as_json(item) for item in items))
