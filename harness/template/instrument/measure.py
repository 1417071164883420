"""The coverage of one case."""

from collections.abc import Iterable
from pathlib import Path

from harness.helm.renderer import Renderer
from harness.model import Case, ChartSource, RenderResult
from harness.model.coverage import Branch, BranchId, Coverage
from harness.system.memo import SizedMemo
from harness.template.analysis.usage import analyse
from harness.template.instrument.instrument import instrument

_unreached: SizedMemo[object, Coverage] = SizedMemo(4)


def reached_by(case: Case, renderer: Renderer) -> frozenset[BranchId]:
    """Takes one more render."""
    copy = instrument(renderer.source(case.chart))
    return copy.read(renderer.render(case, copy.source))[1]


def measure(case: Case, renderer: Renderer, rendered: RenderResult) -> Coverage:
    """A case that failed to render reaches nothing."""
    return coverage_of(renderer.source(case.chart), () if rendered.failure else reached_by(case, renderer))


def coverage_of(source: ChartSource, reached: Iterable[BranchId]) -> Coverage:
    whole = _unreached.get((source.label, source.digest or source), 1, _branches, source)
    return Coverage(
        whole.files, frozenset(name for name in reached if name.file in whole.files), whole.charts
    )


def _branches(source: ChartSource) -> Coverage:
    """Those of the chart and of the subcharts that lie unpacked in it: a dependency is another's to test."""
    inside = (chart for chart in source.family() if chart.label.startswith(source.label_of("charts/")))
    own = [source, *(chart for chart in inside if Path(chart.label).is_dir())]
    counted = {chart.label_of(name) for chart in own for name in chart.templates}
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
    return Coverage(listed, frozenset(), dict.fromkeys(files, source.label))
