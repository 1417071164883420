"""Tells which chart and which case of the base became which in the working tree."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from harness.chart.files import read_chart_files
from harness.chart.values import load_values
from harness.commands.diff.base import Base
from harness.model import Case, Chart, HarnessError
from harness.model.errors import ChartError
from harness.plan.planner import Plan
from harness.snapshot.serializer import canonical_json

T = TypeVar("T", Chart, Case)

# The share of their lines that two charts need in common to count as one, renamed.
_RENAME_LIKENESS = 0.5


class Pairing(NamedTuple):
    charts: dict[Path, Chart]
    """For the path of each chart of the new side, the chart that it was."""
    cases: dict[str, Case]
    """For the id of each case of the new side, the case that it was."""
    removed: list[Case]


def pair_plans(base: Base, old: Plan | None, new: Plan) -> Pairing:
    before, after = by_chart(old.cases if old else ()), by_chart(new.cases)
    charts = _pair_charts(base, [chart for chart in before if not base.is_unselected(chart)], list(after))
    cases = {
        case.id: old_case
        for chart, was in charts.items()
        for case, old_case in _pair_cases(before[was], after[chart]).items()
    }
    kept = {*cases.values(), *charts.values()}
    removed = [
        case
        for chart, old_cases in before.items()
        if chart in kept or base.is_selected(chart)
        for case in old_cases
        if case not in kept
    ]
    return Pairing({chart.path: was for chart, was in charts.items()}, cases, removed)


def by_chart(cases: Iterable[Case]) -> dict[Chart, list[Case]]:
    charts: dict[Chart, list[Case]] = {}
    for case in cases:
        charts.setdefault(case.chart, []).append(case)
    return charts


def _pair_charts(base: Base, old: Sequence[Chart], new: Sequence[Chart]) -> dict[Chart, Chart]:
    """Return, for each chart of the working tree, the chart that it was in the base."""
    pairs = _pair(
        old, new, lambda chart: base.path_in_base(chart.path) or chart.path, lambda chart: chart.name
    )
    gone, added = [chart for chart in old if chart not in pairs.values()], [c for c in new if c not in pairs]
    lines = {chart: _lines(chart) for chart in (*gone, *added)} if gone and added else {}

    def likeness(pair: tuple[Chart, Chart]) -> float:
        one, other = lines[pair[0]], lines[pair[1]]
        return len(one & other) / max(len(one | other), 1)

    for before, after in sorted(
        ((one, other) for one in gone for other in added), key=likeness, reverse=True
    ):
        if (
            likeness((before, after)) >= _RENAME_LIKENESS
            and after not in pairs
            and before not in pairs.values()
        ):
            pairs[after] = before
    return pairs


def _pair_cases(old: Sequence[Case], new: Sequence[Case]) -> dict[Case, Case]:
    """Pair one chart's cases by name, then by values, and then across Kubernetes versions."""
    return _pair(
        old,
        new,
        lambda case: (case.variant, case.cluster.minor),
        lambda case: (_inputs(case), case.cluster.minor),
        lambda case: case.variant,
    )


def _pair(old: Sequence[T], new: Sequence[T], *identities: Callable[[T], Hashable]) -> dict[T, T]:
    pairs: dict[T, T] = {}
    for identity in identities:
        taken = set(pairs.values())
        spare = {identity(item): item for item in old if item not in taken}
        for item in new:
            if spare and item not in pairs and (key := identity(item)) in spare:
                pairs[item] = spare.pop(key)
    return pairs


def _inputs(case: Case) -> Hashable:
    try:
        return canonical_json(load_values(case.values).merged), case.cluster.name
    except HarnessError:
        return case


def _lines(chart: Chart) -> set[bytes]:
    name = chart.name.encode()
    try:
        files = {} if chart.origin else read_chart_files(chart.path)
    except ChartError:
        return set()
    return {line.replace(name, b"").strip() for data in files.values() for line in data.splitlines()}
