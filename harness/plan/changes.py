"""Selects the cases that a set of changed files can affect."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from harness.chart.dependencies import LOCAL, declared_dependencies
from harness.chart.discovery import is_chart, load_chart
from harness.chart.files import read_chart_files
from harness.chart.values import input_files
from harness.model import Case, Chart
from harness.model.errors import ChartError
from harness.plan.clusters import cluster_paths
from harness.plan.config import Config
from harness.system.files import label, read_bytes
from harness.system.links import linked_paths

_CRD_GROUP = re.compile(rb"^ {2,4}group: *[\"']?([\w.-]+)", re.MULTILINE)


def affected(
    cases: Sequence[Case],
    changed: Sequence[Path],
    config: Config,
    charts: Sequence[Chart],
    before: Mapping[str, Case] | None = None,
) -> list[Case]:
    """Return the cases that read a changed file, by any way through links.

    `before` holds what each case was. A declared release is then affected only if it asks for another render.
    """
    files = {file.parent.resolve() / file.name for file in changed}
    folders = {folder for file in files for folder in file.parents}

    @cache
    def is_changed(path: Path) -> bool:
        # A changed submodule, or a link that is gone, stands for all below it.
        return any(
            place in folders or not files.isdisjoint((place, *place.parents)) for place in linked_paths(path)
        )

    def touched(paths: Iterable[Path | None]) -> bool:
        return any(is_changed(path) for path in paths if path)

    def is_redeclared(case: Case) -> bool:
        if before is None or case.id not in before:
            return case.declaration is not None and touched(case.declaration.inputs)
        return case.declaration is not None and _request(case) != _request(before[case.id])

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
        if not chart.origin and (touched(chart_inputs(chart, charts)) or _mentions(chart, groups))
    }
    return [
        case
        for case in cases
        if case.chart.path in hit
        or case.id.partition("[")[0].rpartition("/")[2].lower() in stored
        or touched(input_files(case.values))
        or is_redeclared(case)
        or touched(cluster_paths(config, case.cluster.name or ""))
    ]


def _request(case: Case) -> object:
    """Return what a declaration decides about a render, without paths and lines."""
    values = case.values
    files = [label(file) if isinstance(file, Path) else file.data for file in values.files]
    return (
        case.chart.origin,
        replace(values, files=()),
        files,
        case.release_name,
        case.namespace,
        case.deployer,
    )


def chart_inputs(chart: Chart, charts: Sequence[Chart]) -> set[Path]:
    """Return the paths of a chart and of its dependencies in the repository, at any depth."""
    paths, seen, waiting = {chart.path}, set(), [chart]
    while waiting:
        current = waiting.pop()
        if current.path.resolve() in seen:
            continue
        seen.add(current.path.resolve())
        for dependency in declared_dependencies(current.metadata):
            if dependency.repository.startswith(LOCAL):
                places = dependency.local_folders(current.path)
            elif dependency.repository:
                # These stand in for a download that fails.
                places = [other.path for other in charts if other.name == dependency.name]
                if is_chart(beside := current.path.parent / dependency.name):
                    places.append(beside)
            else:
                continue
            paths.update(places)
            waiting += map(load_chart, filter(is_chart, places))
    return paths


def _crd_groups(changed: Sequence[Path]) -> set[bytes]:
    """Return the API groups of the changed CRDs, which are changed schemas for the other charts."""
    contents = (read_bytes(file) for file in changed if file.suffix in (".yaml", ".yml") and file.is_file())
    return {
        group
        for data in contents
        if b"CustomResourceDefinition" in data
        for group in _CRD_GROUP.findall(data)
    }


def _mentions(chart: Chart, groups: set[bytes]) -> bool:
    try:
        files = read_chart_files(chart.path) if groups else {}
    except ChartError:
        return False
    return any(group in data for data in files.values() for group in groups)
