"""Runs the tests of one suite, from their renders to their results."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from harness.chart.tree import enabled_tree
from harness.engine.session import Session
from harness.gocompat.yaml import YamlError
from harness.helm.output import file_of
from harness.model import ChartSource, Finding, HarnessError, KubeVersion
from harness.model.cluster import NEWEST_MINOR
from harness.model.results import CaseResult
from harness.rules.unittest import NO_SNAPSHOT, NOT_RENDERED
from harness.system.files import write_atomically
from harness.unittest.assertions import Mismatch, Rendered, SnapshotTaker, check_error, check_output
from harness.unittest.documents import TEXT_SUFFIX, YAML_SUFFIXES, documents_of
from harness.unittest.driver import Outputs
from harness.unittest.helm_errors import RenderError
from harness.unittest.options import SnapshotMode, SuiteOptions
from harness.unittest.renderer import Request, SuiteRenderer
from harness.unittest.snapshots import Snapshots
from harness.unittest.suite import Suite, SuiteAssertion, UnitTest

_MOST_MISMATCHES = 5


class UnitTestResult(NamedTuple):
    result: CaseResult
    snapshots: dict[int, str] | None = None
    """The test took these snapshots. None means that it was skipped or failed, so they are unknown."""
    is_transient: bool = False
    """If this is true, another run may give another result, so this one is not cached."""


def result_of(suite: Suite, test: UnitTest, *found: Finding) -> CaseResult:
    """Return the result of a test that has these findings, besides those about how it is written."""
    findings = tuple(
        replace(
            finding,
            chart=suite.chart.label,
            cases=(test.id,),
            line=None if suite.is_templated and finding.file == suite.file else finding.line,
        )
        for finding in (() if test.skipped else (*test.findings, *found))
    )
    version = KubeVersion(NEWEST_MINOR)
    return CaseResult(
        test.id,
        suite.chart.label,
        version,
        test.name,
        findings=findings,
        skipped=test.skipped,
        suite=suite.file,
    )


class SuiteExecution:
    def __init__(
        self, session: Session, options: SuiteOptions, suite: Suite, source: ChartSource, stored: Snapshots
    ) -> None:
        """Set up a run. `source` must be `renderable`, and `stored` holds the suite's snapshots."""
        self._session, self._options, self._suite = session, options, suite
        self._source, self._stored = source, stored

    def run(self) -> list[UnitTestResult]:
        suite, session = self._suite, self._session
        tests = [test for test in suite.tests if not test.skipped]
        renderer = SuiteRenderer(session.helm, self._source, suite.templates, suite.excluded)
        renders = renderer.render([Request(test.inputs, test.expected_failures) for test in tests])
        done = {test.id: self._judge(test, render) for test, render in zip(tests, renders, strict=True)}
        return [done.get(test.id) or UnitTestResult(result_of(suite, test)) for test in suite.tests]

    def _judge(self, test: UnitTest, render: Outputs | RenderError) -> UnitTestResult:
        if isinstance(render, RenderError):
            if render.is_verdict and any(each.name == "failedTemplate" for each in test.assertions):
                failed = [
                    (each, mismatch) for each in test.assertions for mismatch in check_error(each, render)
                ]
                return UnitTestResult(self._result(test, {}, failed))
            return self._not_rendered(test, render.text, render.template, render.line)._replace(
                is_transient=not render.is_verdict
            )
        if folder := self._options.debug_folder:
            for name, text in render.items():
                write_atomically(folder / name, text.encode())
        try:
            outputs = self._post_rendered(test, render) | dict(self._crds(test))
        except HarnessError as error:
            return self._not_rendered(test, error.cause)
        rendered = {}
        for name, text in outputs.items():
            try:
                if name.endswith((*YAML_SUFFIXES, TEXT_SUFFIX)):
                    rendered[name] = documents_of(name, text)
            except YamlError as error:
                shown = "".join(text.split("\n")[error.line - 1 : error.line]).strip()
                return self._not_rendered(
                    test, f"the output is not valid YAML at `{shown}`: {error.cause}", name
                )
        return self._assert(test, {name: outputs[name] for name in rendered}, rendered)

    def _assert(self, test: UnitTest, outputs: Outputs, rendered: Rendered) -> UnitTestResult:
        stored, mode = self._stored.get(test.name, {}), self._options.snapshots
        snapshots = SnapshotTaker(stored, updating=mode is SnapshotMode.UPDATE)
        # A post-renderer may merge all templates into one.
        is_merged = bool(test.post_renderer) and not any("/" in name for name in rendered)
        verdicts = [
            (
                each,
                check_output(
                    replace(each, templates=None) if is_merged else each,
                    rendered,
                    snapshots,
                    may_skip=test.skips_empty_templates,
                ),
            )
            for each in test.assertions
        ]
        if all(mismatches is None for _, mismatches in verdicts):
            note = f"{test.id} asserts nothing, since its `documentSelector` selects no document."
            return UnitTestResult(replace(result_of(self._suite, test), notes=(note,)))
        failed = [
            (each, mismatch) for each, found in verdicts for mismatch in (found or [])[:_MOST_MISMATCHES]
        ]
        others = []
        if mode is SnapshotMode.COMPARE and snapshots.taken.keys() - stored.keys():
            message = f"{test.name}: it has no snapshot to compare with"
            others.append(NO_SNAPSHOT.finding(None, None, message, file=self._suite.file, line=test.line))
        is_partial = any(each.kind.startswith("matchSnapshot") for each, _ in failed)
        return UnitTestResult(
            self._result(test, outputs, failed, *others), None if is_partial else snapshots.taken
        )

    def _result(
        self,
        test: UnitTest,
        outputs: Outputs,
        failed: list[tuple[SuiteAssertion, Mismatch]],
        *others: Finding,
    ) -> CaseResult:
        if not failed and not (self._options.validate and outputs):
            return result_of(self._suite, test, *others)
        from harness.unittest.explanation import Explainer

        explainer = Explainer(self._session.helm, self._source, self._suite, test, outputs)
        findings = (*(explainer.finding(*pair) for pair in failed), *others)
        if not self._options.validate:
            return result_of(self._suite, test, *findings)
        from harness.unittest.validation import validate

        validated = validate(
            self._session, explainer, result_of(self._suite, test), names_version=test.names_version
        )
        result = result_of(self._suite, test, *findings, *validated.findings)
        return replace(validated, findings=result.findings)

    def _not_rendered(
        self, test: UnitTest, cause: str, template: str | None = None, line: int | None = None
    ) -> UnitTestResult:
        finding = NOT_RENDERED.finding(
            None, None, f"{test.name}: {cause}", file=self._suite.file, line=test.line
        )
        if template:
            place = ":".join(map(str, filter(None, [file_of(self._source, template), line])))
            finding = replace(finding, details=f"in {place}")
        return UnitTestResult(result_of(self._suite, test, finding))

    def _post_rendered(self, test: UnitTest, outputs: Outputs) -> Outputs:
        if not test.post_renderer:
            return outputs
        if not self._session.options.allow_post_renderer:
            command = shlex.join(test.post_renderer)
            raise HarnessError(f"its `postRenderer` runs `{command}`, which needs --allow-post-renderer")
        from harness.unittest.post_render import post_render

        return post_render(test.post_renderer, outputs)

    def _crds(self, test: UnitTest) -> Iterator[tuple[str, str]]:
        for node in enabled_tree(self._source, test.inputs.values).walk() if self._suite.include_crds else ():
            yield from ((f"{node.path}/{name}", node.source.text(name)) for name in node.source.crd_files)
