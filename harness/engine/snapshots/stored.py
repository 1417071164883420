"""Reads the stored snapshots. A run that has them off, or its results cached, needs no more than this."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from harness.engine.session import Session
from harness.engine.snapshots.scope import Scope, chart_key, has_snapshot
from harness.model import Case, Finding
from harness.plan.planner import Plan
from harness.rules.snapshot.stored import UNUSED
from harness.snapshot.layout import INDEX, Snapshot, from_files, stored_cases, stray_files
from harness.snapshot.store import opened
from harness.system.files import label
from harness.system.memo import SizedMemo
from harness.system.store import digest


class Stored:
    """One reading of a chart's files, so that the digest and the comparison agree."""

    def __init__(self, folder: Path, chart: str) -> None:
        with opened(folder) as store:
            self._files = store.read(chart)
        self.label = label(folder / chart)
        self.digest = digest(self.label, *(part for item in self._files.items() for part in item))

    @cached_property
    def cases(self) -> Snapshot:
        return from_files(self._files, self.label)


_readings: SizedMemo[tuple[Session, str], Stored] = SizedMemo(4)


def stored_for(session: Session, case: Case) -> Stored | None:
    if not has_snapshot(session.plan, case):
        return None
    chart = chart_key(session.config, case.chart)
    return _readings.get((session, chart), 1, Stored, session.config.snapshots, chart)


def stored_digest(session: Session, case: Case) -> str:
    """Changes whenever the case's snapshot does."""
    stored = stored_for(session, case)
    return stored.digest if stored else ""


def unused(session: Session, plan: Plan) -> list[Finding]:
    folder = session.config.snapshots
    return list(_unused(folder, plan)) if folder else []


def _unused(folder: Path, plan: Plan) -> Iterator[Finding]:
    scope = Scope(plan)
    labels = {chart_key(plan.config, chart): chart.label for chart in plan.charts}
    with opened(folder) as store:
        for chart in filter(scope.covers, store.charts()):
            files, place = store.read(chart), label(folder / chart)
            faults = dict.fromkeys(stray_files(files, place), "no case uses this snapshot file")
            if keys := scope.unused(chart, stored_cases(files, place)):
                faults[INDEX] = f"there is a snapshot, but no case, for {', '.join(map(str, keys))}"
            for name, message in faults.items():
                finding = UNUSED.finding(None, None, message, file=f"{place}/{name}")
                yield replace(finding, chart=labels.get(chart))
