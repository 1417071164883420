"""Measures the branch coverage of one case."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from harness.helm.renderer import Renderer
from harness.model import Case, ChartSource, RenderResult
from harness.model.coverage import Branch, BranchId, Coverage
from harness.system.memoize import memoize
from harness.template.analysis.usage import analyse
from harness.template.instrument.instrument import instrument


def reached_by(case: Case, renderer: Renderer) -> frozenset[BranchId]:
    """Return the branches that a case runs, by rendering a copy of its chart with probes."""
    copy = instrument(renderer.source(case.chart))
    return copy.read(renderer.render(case, copy.source))[1]


def measure(
    case: Case, renderer: Renderer, rendered: RenderResult, upgrades: Iterable[Case] = ()
) -> Coverage:
    """Return the coverage of a case and its upgrades. A case that failed to render reaches no branch."""
    cases = () if rendered.failure else (case, *upgrades)
    reached = (branch for each in cases for branch in reached_by(each, renderer))
    return coverage_of(renderer.source(case.chart), reached)


def coverage_of(source: ChartSource, reached: Iterable[BranchId]) -> Coverage:
    whole = _branches(source)
    return replace(whole, reached=frozenset(name for name in reached if name.file in whole.files))


@memoize(4, key=lambda source: (source.label, source.digest or source))
def _branches(source: ChartSource) -> Coverage:
    """Return the branches of a chart and its unpacked subcharts. Packaged dependencies don't count."""
    inside = (chart for chart in source.family() if chart.label.startswith(source.label_of("charts/")))
    own = [source, *(chart for chart in inside if Path(chart.label).is_dir())]
    counted = {chart.label_of(name): chart.files[name] for chart in own for name in chart.templates}
    usage = analyse(source)
    files: dict[str, list[Branch]] = {}
    for name, branch in instrument(source).branches.items():
        if name.file in counted and (branch.is_choice or branch.spans):
            guards = usage.guards_in_words(*name) if branch.is_choice else ()
            files.setdefault(name.file, []).append(branch._replace(guards=tuple(guards)))
    listed = {
        file: tuple(sorted(found, key=lambda b: (b.id.offset, not b.id.taken)))
        for file, found in files.items()
    }
    texts = {file: counted[file].decode("utf-8-sig", "replace") for file in files}
    return Coverage(listed, frozenset(), dict.fromkeys(files, source.label), texts)
