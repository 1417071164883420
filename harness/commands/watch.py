"""Waits until a file that a plan depends on is saved."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.chart.values import input_files
from harness.model import HarnessError
from harness.plan.changes import chart_inputs
from harness.plan.clusters import cluster_paths
from harness.plan.config import find_config
from harness.plan.planner import make_plan
from harness.plan.selection import Selection

_POLL_SECONDS = 0.25

Stamps = dict[str, tuple[int, int]]


class Watcher:
    """Notes the files' state when it is made, so that a save during the run that follows is not lost."""

    def __init__(self, selection: Selection, outputs: list[Path]) -> None:
        self._outputs = {str(path.absolute()) for path in outputs}
        try:
            self._paths = set(_inputs(selection))
        except HarnessError:
            # With a broken config we can't tell which files matter.
            config = selection.config or find_config(Path.cwd())
            self._paths = {config.parent if config else Path.cwd(), *selection.paths}
        self._before = self._stamps()

    def wait(self) -> None:
        while (now := self._stamps()) == self._before:
            time.sleep(_POLL_SECONDS)
        # An editor or `git checkout` writes in several steps.
        while now != self._before:
            time.sleep(_POLL_SECONDS / 4)
            self._before, now = now, self._stamps()

    def _stamps(self) -> Stamps:
        stamps: Stamps = {}
        for file in (file for path in self._paths for file in _files(path.absolute())):
            with suppress(OSError):
                status = os.stat(file)  # noqa: PTH116 - thousands of files, four times a second
                stamps[file] = status.st_mtime_ns, status.st_size
        return {file: stamp for file, stamp in stamps.items() if file not in self._outputs}


def _inputs(selection: Selection) -> Iterator[Path]:
    plan = make_plan(selection)
    config = plan.config
    yield from filter(None, [config.file, config.baseline, config.snapshots, *config.policies])
    for name in plan.clusters:
        yield from (*cluster_paths(config, name, "crds"), *cluster_paths(config, name, "objects"))
    for case in plan.cases:
        yield from input_files(case.values)
    for chart in plan.charts if selection.changed_since else {case.chart for case in plan.cases}:
        yield from chart_inputs(chart, plan.charts, {})


def _files(path: Path) -> Iterator[str]:
    if not path.is_dir():
        yield str(path)
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (folder + os.sep + name for name in names if not name.endswith((".swp", "~")))
