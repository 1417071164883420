"""Waits until a file that a plan depends on is saved."""

from collections.abc import Iterator
from pathlib import Path

from watchfiles import watch

from harness.chart.values import input_files
from harness.engine.options import Options
from harness.engine.session import plan_for
from harness.model import HarnessError
from harness.plan.changes import chart_inputs
from harness.plan.clusters import cluster_paths
from harness.plan.config import find_config
from harness.plan.selection import Selection
from harness.system.links import linked_paths

_TEMPORARY_SUFFIXES = (".swp", ".swx", "~", ".tmp")


class Watcher:
    """Watches a plan's input files from its creation on, so that a save during a run is not lost."""

    def __init__(self, selection: Selection, outputs: list[Path]) -> None:
        try:
            paths = {place for path in set(_inputs(selection)) for place in linked_paths(path)}
        except HarnessError:
            # With a broken config we can't tell which files matter.
            config = selection.config or find_config(Path.cwd())
            paths = {config.parent if config else Path.cwd(), *selection.paths}
        self._outputs = {path.resolve() for path in outputs}
        self._missing = {path for path in paths if not path.exists()}
        self._watched = {path.resolve() for path in paths - self._missing}
        self._changes = watch(
            *self._watched,
            watch_filter=lambda _, name: self._is_input(Path(name)),
            rust_timeout=1,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        next(self._changes)  # The generator subscribes on its first step.

    def wait(self) -> None:
        """Return once an input has changed or a missing one has appeared."""
        while not next(self._changes) and not any(path.exists() for path in self._missing):
            pass
        self._changes.close()

    def _is_input(self, file: Path) -> bool:
        if file in self._outputs or file.name.endswith(_TEMPORARY_SUFFIXES):
            return False
        inside = (file.relative_to(path) for path in self._watched if file.is_relative_to(path))
        return any(not any(folder.startswith(".") for folder in path.parts[:-1]) for path in inside)


def _inputs(selection: Selection) -> Iterator[Path]:
    plan = plan_for(selection, Options(offline=selection.offline))
    config = plan.config
    yield from filter(None, [config.file, config.baseline, config.snapshots, *config.policies])
    for name in plan.clusters:
        yield from cluster_paths(config, name)
    for case in plan.cases:
        yield from (*input_files(case.values), *(case.declaration.inputs if case.declaration else ()))
    for chart in plan.charts if selection.changed_since else {case.chart for case in plan.cases}:
        yield from () if chart.origin else chart_inputs(chart, plan.charts)
