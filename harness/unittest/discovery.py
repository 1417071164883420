"""Finds and reads the suites of a chart and of its subcharts."""

import glob
import os
from collections.abc import Callable, Iterator
from functools import reduce
from pathlib import Path

from harness.chart.dependencies import MissingDependency
from harness.chart.discovery import load_chart
from harness.chart.loader import load_source
from harness.chart.tree import ChartNode, enabled_tree
from harness.engine.session import Session
from harness.model import Chart, ChartSource, Finding, HarnessError, Json
from harness.model.paths import merged
from harness.rules.unittest import INVALID_SUITE
from harness.system.files import absolute, label, read_text
from harness.unittest.chart_copy import renderable
from harness.unittest.helm_errors import RenderError
from harness.unittest.options import SuiteOptions
from harness.unittest.parsing import SuiteFile, SuiteReader
from harness.unittest.renderer import SuiteRenderer
from harness.unittest.suite import RenderInputs, Suite, UnitTest
from harness.unittest.values import read_values_file

_SUITE_CHART_INPUTS = RenderInputs(revision=1, renders_suites=True)


def chart_source(session: Session, chart: Chart) -> tuple[ChartSource, list[str]]:
    """Return the chart with the dependencies that can be had, and a note on each other one.

    helm-unittest runs suites without their chart's dependencies, so many suites don't need them.
    """
    try:
        source = session.renderer.source(chart)
        lacking = [f"{each.file} {each.message}" for one in source.family() for each in one.unavailable]
    except MissingDependency as error:
        source, lacking = load_source(chart.path, chart.label), [f"{error.file} {error.cause}"]
    return source, [f"{text}. The suites ran without it." for text in lacking]


def suite_paths(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Return the files that the globs match from a chart's folder. A glob may also start with that folder."""
    found: list[Path] = []
    for pattern in patterns:
        if absolute(Path(pattern)).is_relative_to(folder) and not Path.cwd().is_relative_to(folder):
            pattern = os.path.relpath(pattern, folder)
        # An archive is no folder, so `..` must be resolved before the file system sees it.
        whole = os.path.normpath(Path(glob.escape(str(folder)), pattern))
        found += sorted(map(Path, glob.glob(whole, recursive=True, include_hidden=True)))  # noqa: PTH207
    return [path for path in dict.fromkeys(found) if not path.is_dir() and path.suffix != ".snap"]


def find_suites(session: Session, chart: Chart, options: SuiteOptions) -> list[Suite]:
    """Return a chart's suites. What can't be read gives a suite with one failing test."""
    reader = SuiteReader(options.values_files, strict=options.strict)

    def attempt(path: Path, read: Callable[[], list[Suite]]) -> list[Suite]:
        try:
            return read()
        except HarnessError as error:
            file = error.file or label(path)
            return [
                _stand_in(
                    chart, path, INVALID_SUITE.finding(None, None, error.cause, file=file, line=error.line)
                )
            ]

    def read_file(scope: tuple[str, ...], path: Path) -> list[Suite]:
        suites = attempt(path, lambda: reader.read(SuiteFile(chart, scope, path, read_text(path))))
        return suites or [_stand_in(chart, path, skipped="the file holds no suite")]

    def read_rendered(file: SuiteFile) -> list[Suite]:
        return attempt(file.path, lambda: reader.read(file))

    def read_all() -> list[Suite]:
        suites = []
        for folder, scope in _folders(session, chart, options):
            suites += [
                suite for path in suite_paths(folder, options.files) for suite in read_file(scope, path)
            ]
            if options.chart_tests_path and (folder / options.chart_tests_path).exists():
                for path, text in _rendered_suites(session, folder / options.chart_tests_path):
                    suites += read_rendered(SuiteFile(chart, scope, path, text, is_templated=True))
        return suites

    return attempt(chart.path, read_all)


def _folders(session: Session, chart: Chart, options: SuiteOptions) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Yield the folder and scope of the chart, and of each enabled subchart that is a folder in it."""

    def below(node: ChartNode, folder: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
        for child in node.children:
            if child.name == child.source.name and (inner := folder / "charts" / child.source.entry).is_dir():
                yield inner, child.scope
                yield from below(child, inner)

    yield chart.path, ()
    if options.with_subchart and any(chart.path.glob("charts/*/Chart.yaml")):
        values: Json = reduce(merged, map(read_values_file, options.values_files), {})
        yield from below(enabled_tree(chart_source(session, chart)[0], values), chart.path)


def _rendered_suites(session: Session, folder: Path) -> Iterator[tuple[Path, str]]:
    source = renderable(session.renderer.source(load_chart(folder)))
    renderer = SuiteRenderer(session.helm, source, ["*"], [f"{source.name}/**/__snapshot__/"])
    outputs = renderer.render_alone(_SUITE_CHART_INPUTS)
    if isinstance(outputs, RenderError):
        raise HarnessError(f"the chart of suites does not render: {outputs.text}", label(folder))
    for name, text in sorted(outputs.items()):
        yield folder / name.partition("/")[2], text


def _stand_in(chart: Chart, path: Path, *findings: Finding, skipped: str | None = None) -> Suite:
    """Return a suite whose one test reports on a file that gave no suite."""
    file = label(path)
    return Suite(
        chart, file, file, (UnitTest(file, "the suite can be read", 1, findings=findings, skipped=skipped),)
    )
