"""Reads the stored snapshots, and finds those that no case uses."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from harness.engine.snapshots.scope import SnapshotScope, case_key, chart_key, has_snapshot
from harness.model import Case, Finding, Json
from harness.plan.planner import Plan
from harness.rules.snapshot.stored import UNUSED
from harness.snapshot.layout import INDEX, Snapshot, from_files, stored_cases, stray_files
from harness.snapshot.store import open_store
from harness.system.files import label
from harness.system.store import digest


class ChartSnapshot:
    """Holds a chart's snapshot files, read once so that the digest and the comparison agree."""

    def __init__(self, folder: Path, chart: str) -> None:
        with open_store(folder) as store:
            self._files = store.read(chart)
        self.label = label(folder / chart)
        self.digest = digest(self.label, *(part for item in self._files.items() for part in item))

    @cached_property
    def _cases(self) -> Snapshot:
        return from_files(self._files, self.label)

    def objects_of(self, case: Case) -> list[Json] | None:
        """Return the stored objects of a case, or None if it has no snapshot."""
        texts = self._cases.get(case_key(case))
        return None if texts is None else [*map(json.loads, texts)]


class StoredSnapshots:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._last: tuple[str, ChartSnapshot] | None = None

    def of_chart(self, case: Case) -> ChartSnapshot | None:
        """Return the snapshot of the case's chart, or None if this case needs none."""
        config = self._plan.config
        if config.snapshots is None or not has_snapshot(self._plan, case):
            return None
        chart = chart_key(config, case.chart)
        if self._last is None or self._last[0] != chart:
            self._last = chart, ChartSnapshot(config.snapshots, chart)
        return self._last[1]


def unused_snapshots(plan: Plan) -> Iterator[Finding]:
    if (folder := plan.config.snapshots) is None:
        return
    scope = SnapshotScope(plan)
    labels = {chart_key(plan.config, chart): chart.label for chart in plan.charts}
    with open_store(folder) as store:
        for chart in filter(scope.covers, store.charts()):
            files, place = store.read(chart), label(folder / chart)
            faults = dict.fromkeys(stray_files(files, place), "no case uses this snapshot file")
            if keys := scope.unused(chart, stored_cases(files, place)):
                faults[INDEX] = f"there is a snapshot, but no case, for {', '.join(map(str, keys))}"
            for name, message in faults.items():
                finding = UNUSED.finding(None, None, message, file=f"{place}/{name}")
                yield replace(finding, chart=labels.get(chart))
