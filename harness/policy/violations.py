"""Evaluates a policy's expressions on what it selected."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from harness.cel.parser import parse
from harness.cel.values import type_name
from harness.kube.flags import command_line
from harness.model import FieldPath, Finding, Json, Manifest, Release
from harness.model.paths import dig, select
from harness.policy.compiling import PLACEHOLDER
from harness.policy.explanation import HIDDEN, Explainer, as_json, shortened
from harness.policy.expressions import ExpressionError, LazyValue, PolicyEvaluator
from harness.policy.matching import as_list, parse_path
from harness.policy.subjects import Subject
from harness.policy.variables import bindings, without_nulls


class Violation(NamedTuple):
    manifest: Manifest | None
    path: FieldPath | None
    message: str = ""
    hint: str = ""
    certain: bool = True
    cause: str | None = None
    """Why there is no verdict, if there is none."""
    values: str = ""
    """These lines show the values that made the requirement false."""
    field: FieldPath = ()
    """This is where the first of those values stands."""

    def explained(self, finding: Finding) -> Finding:
        """Return the finding with the values, and moved to their field."""
        finding = replace(finding, details=self.values or None)
        return replace(finding, path=self.field, baseline_path=self.path or ()) if self.field else finding


class _NoCondition(ExpressionError):
    pass


def find_violations(
    entry: Json, scope: str, selected: list[Subject], release: Release
) -> Iterator[Violation]:
    evaluator = PolicyEvaluator()
    for subject in selected:
        shared = bindings(subject, scope, release)
        for inner, item in _items(entry, subject):
            evaluation = _Evaluation(entry, evaluator, _with_lets(entry, evaluator, shared | item), subject)
            violation = Violation(subject.manifest, _path_of(entry, subject, inner))
            try:
                if not evaluation.holds("when") or evaluation.holds("require"):
                    continue
                message, hint = evaluation.fill("message"), evaluation.fill("hint")
                violation = violation._replace(
                    message=message, hint=hint, certain=evaluation.holds("error-if")
                )
            except ExpressionError as error:
                hint = "compare the value with something" if isinstance(error, _NoCondition) else ""
                yield violation._replace(hint=hint, cause=str(error))
                continue
            explainer = Explainer(release, subject, inner)
            values, field = explainer.explain(entry["require"], _with_lets(entry, explainer, shared | item))
            # A message with placeholders already shows what its author chose to, and so does `at`.
            if not PLACEHOLDER.search(entry.get("message") or ""):
                violation = violation._replace(values=values)
            if subject.manifest and field and "at" not in entry:
                violation = violation._replace(field=_existing_part(subject.manifest.body, field))
            yield violation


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
    """The field that `at` names, as far as the object has it."""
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
        """Whether one of the entry's conditions is true; one that is left out is."""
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
