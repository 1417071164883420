"""Measures the template branches that a suite's tests reach."""

from collections.abc import Iterator

from harness.engine.session import Session
from harness.model import ChartSource, RenderResult
from harness.model.coverage import Coverage
from harness.model.render import Output
from harness.template.instrument.instrument import REPORTER_FILE, instrument
from harness.template.instrument.measure import coverage_of
from harness.unittest.discovery import chart_source
from harness.unittest.helm_errors import RenderError
from harness.unittest.renderer import Request, SuiteRenderer
from harness.unittest.suite import Suite


def measure(session: Session, suite: Suite, source: ChartSource) -> Iterator[tuple[str, Coverage]]:
    """Yield the id and the coverage of each test that renders. `source` is the chart as they render it."""
    tests = [test for test in suite.tests if not test.skipped and not test.expected_failures]
    original, probed = chart_source(session, suite.chart)[0], instrument(source)
    renderer = SuiteRenderer(
        session.helm,
        probed.source,
        suite.templates,
        suite.excluded,
        f"{source.name}/{REPORTER_FILE}",
    )
    for test, render in zip(tests, renderer.render([Request(test.inputs) for test in tests]), strict=True):
        if not isinstance(render, RenderError):
            outputs = tuple(Output(name, name, text) for name, text in render.items())
            reached = probed.read(RenderResult(outputs=outputs))[1]
            yield test.id, coverage_of(original, reached)
