"""Turns a failed assertion into a finding, with a diff and the template line that wrote the field."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from harness.engine.renders import parse_release
from harness.gocompat.yaml_v3_writer import dump
from harness.helm.output import file_of
from harness.helm.program import Helm
from harness.model import Case, ChartSource, Cluster, FieldPath, Finding, KubeVersion, Manifest, Release
from harness.model.cluster import NEWEST_MINOR
from harness.model.render import Output, RenderResult
from harness.model.values import LoadedValues
from harness.rules.unittest import ASSERTION_FAILED, CANNOT_FAIL
from harness.snapshot.changes import change_lines
from harness.snapshot.fields import field_changes, first_difference
from harness.template.sourcemap.output_ranges import OutputText
from harness.template.sourcemap.tracer import TracedLine, Tracer
from harness.unittest.assertions import Mismatch
from harness.unittest.comparisons import NOTHING, Comparison, go_type
from harness.unittest.documents import TEXT_SUFFIX
from harness.unittest.suite import Suite, SuiteAssertion, UnitTest
from harness.unittest.values import as_json

_MOST_LINES = 40
_SHORT_VALUE = 60


class Explainer:
    """Explains what is wrong with the output of one test."""

    def __init__(
        self, helm: Helm, source: ChartSource, suite: Suite, test: UnitTest, outputs: Mapping[str, str]
    ) -> None:
        self._helm, self._source, self._suite, self._test, self._outputs = helm, source, suite, test, outputs
        self._text = cache(OutputText)

    def finding(self, assertion: SuiteAssertion, mismatch: Mismatch) -> Finding:
        message, document, path, comparison = mismatch
        lines: list[str] = []
        if comparison:
            ending, lines = _difference(comparison, assertion.negated, str(path[-1]) if path else "value")
            message += ending
            if comparison.is_diffable and not assertion.negated:
                path += first_difference(as_json(comparison.expected), as_json(comparison.actual))
        manifest = None
        if document:
            file = file_of(self._source, document.template)
            manifest = Manifest(as_json(document.body), document.text, file)
            traced = None if document.template.endswith(TEXT_SUFFIX) else self.trace(manifest, path)
            lines.append(f"written by {self._quote(traced) if traced else file}")
        rule = (
            CANNOT_FAIL
            if assertion.negated and assertion.kind == "greaterOrEqual" and comparison
            else ASSERTION_FAILED
        )
        found = rule.finding(
            None, path or None, f"{self._test.name}: {message}", file=self._suite.file, line=assertion.line
        )
        return replace(
            found,
            object=manifest.ref if manifest and manifest.kind else None,
            details="\n".join(lines) or None,
        )

    def trace(self, manifest: Manifest, path: FieldPath) -> TracedLine | None:
        """Return the template line that wrote a field, or its nearest parent; None if that is unsure."""
        if self._test.post_renderer or not manifest.file:
            return None
        target = self._text(manifest.text).at_field(manifest.body, path, manifest.prefix)
        return self._tracer.trace(manifest.file, target) if target else None

    @cached_property
    def release(self) -> Release:
        """Return the test's objects as Helm would read them."""
        inputs = self._test.inputs
        version = KubeVersion(NEWEST_MINOR)
        with suppress(ValueError):
            version = KubeVersion(int(inputs.kube_version[1].rstrip("+")))
        case = Case(
            id=self._test.id,
            chart=self._suite.chart,
            cluster=Cluster(version, api_versions=inputs.api_versions),
            release_name=inputs.release["Name"],
            namespace=inputs.namespace,
            revision=inputs.revision,
            previous=() if inputs.upgrade else None,
        )
        names = (name for name in self._outputs if not name.endswith(TEXT_SUFFIX))
        outputs = tuple(Output(name, file_of(self._source, name), self._outputs[name]) for name in names)
        return parse_release(case, RenderResult(self._source, LoadedValues(inputs.values), outputs))

    @cached_property
    def _tracer(self) -> Tracer:
        assert self.release.case
        inputs, source = self._test.inputs, self._source
        changed = {key[0].lower() + key[1:]: value for key, value in inputs.chart.items()}
        source = replace(source, metadata=source.metadata | changed)
        keep_nulls = self._helm.numbers < (4, 2)
        return Tracer(
            source, self.release.case, self.release, keep_nulls, inputs.api_versions.__contains__, frozenset
        )

    def _quote(self, traced: TracedLine) -> str:
        from harness.template.sourcemap.excerpts import Excerpts

        finding = ASSERTION_FAILED.finding(None, None, "", file=traced.file, line=traced.line)
        text = Excerpts(self.release).line_of(finding, traced.file)
        return f"{traced.file}:{traced.line}" + (f": {text.strip()}" if text else "")


def _difference(comparison: Comparison, negated: bool, field: str) -> tuple[str, list[str]]:
    """Return the end of the message, and the lines that show the expected value against the actual one."""
    expected, actual = comparison.expected, comparison.actual
    if (
        comparison.is_diffable
        and not negated
        and type(expected) is type(actual)
        and not _is_short(expected, actual)
    ):
        sides = (as_json(each) for each in (expected, actual))
        changes = list(field_changes(*(each if isinstance(each, dict) else {field: each} for each in sides)))
        if changes:
            ending = " the value given" if comparison.claim in ("equal", "include") else ""
            return ending, ["(- expected, + actual)", *_shortened(list(change_lines(changes)))]
    if expected is NOTHING:
        return (
            (f", but it is {_inline(actual)}", []) if _is_short(actual) else ("", [*_block("actual", actual)])
        )
    if not _is_short(expected):
        return " the value given", [*_block("given", expected), *_block("actual", actual)]
    if not _is_short(actual):
        return f" {_inline(expected)}", [*_block("actual", actual)]
    if negated and expected == actual:
        return f" {_inline(expected)}", []
    is_mistyped = (
        comparison.is_diffable and type(expected) is not type(actual) and None not in (expected, actual)
    )
    one, other = (_inline(each) + f" ({go_type(each)})" * is_mistyped for each in (expected, actual))
    return f" {one}, but it is {other}", []


def _inline(value: Any) -> str:
    return dump(value).removesuffix("\n")


def _is_short(*values: Any) -> bool:
    texts = (_inline(value) for value in values)
    is_scalar = not any(value and isinstance(value, dict | list) for value in values)
    return is_scalar and all(len(text) <= _SHORT_VALUE and "\n" not in text for text in texts)


def _block(title: str, value: Any) -> Iterator[str]:
    yield f"{title}:"
    # The bar keeps a list's dashes from reading as a diff's.
    yield from (f"| {line}" for line in _shortened(_inline(value).split("\n")))


def _shortened(lines: list[str]) -> list[str]:
    return (
        lines
        if len(lines) <= _MOST_LINES
        else [*lines[:_MOST_LINES], f"and {len(lines) - _MOST_LINES} more lines"]
    )
