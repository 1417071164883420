"""Which cases a set of changed files can affect."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.chart.discovery import is_chart, load_chart
from harness.chart.files import read_chart_files
from harness.chart.values import input_files
from harness.model import Case, Chart
from harness.model.paths import dig_list, dig_text
from harness.plan.clusters import cluster_paths
from harness.plan.config import Config
from harness.system.files import read_bytes

_CRD_GROUP = re.compile(rb"^ {2,4}group: *[\"']?([\w.-]+)", re.MULTILINE)


def affected(
    cases: Sequence[Case], changed: Sequence[Path], config: Config, charts: Sequence[Chart]
) -> list[Case]:
    places = {
        place for file in changed for place in (file.resolve(), *file.parent.resolve().parents, file.parent)
    }

    def touched(paths: Iterable[Path | None]) -> bool:
        return any(path.resolve() in places for path in paths if path)

    python_rules = any(file.name == "conftest.py" for file in changed)
    if python_rules or touched([config.file, config.baseline, *config.policies]):
        return list(cases)
    groups = _crd_groups(changed)
    snapshots = config.snapshots.resolve() if config.snapshots else None
    stored = {
        step.lower() for file in changed if snapshots in file.parents for step in (*file.parts, file.stem)
    }
    hit = {
        chart.path
        for chart in {case.chart for case in cases}
        if touched(chart_inputs(chart, charts, {})) or _mentions(chart, groups)
    }
    return [
        case
        for case in cases
        if case.chart.path in hit
        or case.id.partition("[")[0].rpartition("/")[2].lower() in stored
        or touched(input_files(case.values))
        or any(touched(cluster_paths(config, case.cluster.name or "", key)) for key in ("crds", "objects"))
    ]


def chart_inputs(chart: Chart, charts: Sequence[Chart], seen: dict[Path, None]) -> Iterable[Path]:
    """The chart's folder, what it links to, and the same for its dependencies in the repository."""
    if chart.path.resolve() not in seen:
        seen[chart.path.resolve()] = None
        seen.update(dict.fromkeys(path for path in chart.path.rglob("*") if path.is_symlink()))
        for dependency in dig_list(chart.metadata, "dependencies"):
            repository = dig_text(dependency, "repository")
            local = chart.path / repository.removeprefix("file://")
            if repository.startswith("file://"):
                found = [load_chart(local)] if is_chart(local) else []
                seen.setdefault(local)
            else:
                found = [
                    other for other in charts if repository and other.name == dig_text(dependency, "name")
                ]
            for other in found:
                chart_inputs(other, charts, seen)
    return seen


def _crd_groups(changed: Sequence[Path]) -> set[bytes]:
    """A changed CRD is a changed schema for the other charts."""
    contents = (read_bytes(file) for file in changed if file.suffix in (".yaml", ".yml") and file.is_file())
    return {
        group
        for data in contents
        if b"CustomResourceDefinition" in data
        for group in _CRD_GROUP.findall(data)
    }


def _mentions(chart: Chart, groups: set[bytes]) -> bool:
    return bool(groups) and any(
        group in data for data in read_chart_files(chart.path).values() for group in groups
    )
