"""Implements `update`: workers record each case's objects, and the main process writes the snapshots."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness.commands.check import check_steps, complete_charts
from harness.engine.baseline import write_baseline
from harness.engine.batch import Batch, Progress
from harness.engine.case import CaseRunner
from harness.engine.session import Session
from harness.engine.snapshots.scope import SnapshotScope, case_key, chart_key, has_snapshot
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model import Case, HarnessError
from harness.model.patterns import matches
from harness.plan.config import Mask
from harness.plan.planner import Plan
from harness.snapshot.layout import CaseKey, Snapshot, from_files, stray_files, to_files
from harness.snapshot.masks import unused_masks
from harness.snapshot.redaction import redactor
from harness.snapshot.serializer import canonical_json
from harness.snapshot.store import open_store
from harness.system.files import absolute, label


class RecordedCase(NamedTuple):
    """Holds one case's masked objects, as strings that can be sent to another process."""

    case: str
    objects: list[str] | None = None
    """This is None if there is nothing to store, in which case the old snapshot stays."""
    failure: str | None = None


class UpdateSummary(NamedTuple):
    cases: int
    written: list[str]
    removed: list[str]
    failures: list[RecordedCase]
    idle_masks: list[Mask]
    """These masks match no field. They are known only after a run of every case."""


def require_snapshots(plan: Plan) -> None:
    if plan.config.snapshots is None:
        raise HarnessError(
            "snapshots are off: add `snapshots: snapshots` to harness.yaml, or pass --snapshots DIR"
        )
    if plan.cases and not any(case.id in plan.declared for case in plan.cases):
        raise HarnessError("only the cases that are declared have snapshots, and these flags make other ones")


def update(session: Session, progress: Progress = lambda _: None) -> UpdateSummary:
    plan = session.plan
    require_snapshots(plan)
    _ = session.runner  # Helm is installed once, and not by each worker.
    recorded = []
    with session.workers() as workers:
        for one in workers.map(_record, plan.cases):
            # Most objects come back from many cases.
            recorded.append(one._replace(objects=one.objects and [*map(sys.intern, one.objects)]))
            progress(1)
    return write_snapshots(plan, recorded)


def update_baseline(session: Session, file: Path | None, progress: Progress) -> tuple[Path, int]:
    """Write the current findings to the baseline, and return its file and their number."""
    if (file := file or session.plan.config.baseline) is None:
        raise HarnessError("name the file: `--baseline FILE`, or `baseline: FILE` in harness.yaml")
    plan, suppressions = session.plan, Suppressions(session.plan, session.rules, use_baseline=False)
    results = Batch(session, check_steps(plan, session.options)).run(plan.cases, progress)
    results = [*map(suppressions.apply, results, plan.cases)]
    whole = complete_charts(plan, results)
    if whole is None and plan.config.file is None:
        whole = {result.chart for result in results}
    return file, write_baseline(absolute(file), results, whole)


def _record(session: Session, case: Case) -> RecordedCase:
    return record_case(session.runner, case)


def record_case(runner: CaseRunner, case: Case) -> RecordedCase:
    if not has_snapshot(runner.plan, case):
        return RecordedCase(case.id)
    rendered, release, result, _ = runner.run_case(case, Step.NONE)
    if rendered.failure:
        expected = any(matches(rule, found.rule) for rule in case.expect for found in result.findings)
        failure = redactor(release)(" ".join(str(rendered.failure).split()))
        return RecordedCase(case.id, failure=None if expected or result.skipped else failure)
    if release.unreadable:
        return RecordedCase(
            case.id, failure=f"{release.unreadable[0].file} writes something that is no object"
        )
    return RecordedCase(case.id, sorted(map(canonical_json, runner.masked_objects(case, release))))


def write_snapshots(plan: Plan, recorded: Iterable[RecordedCase]) -> UpdateSummary:
    """Store what was recorded, and remove what the plan shows to be unused."""
    folder, scope = plan.config.snapshots, SnapshotScope(plan)
    assert folder is not None
    _refuse_link_to_outside(plan.selection.snapshots)
    fresh: dict[str, Snapshot] = defaultdict(dict)
    failures = []
    for one in recorded:
        if one.objects is not None:
            case = plan.declared[one.case]
            fresh[chart_key(plan.config, case.chart)][case_key(case)] = one.objects
        elif one.failure:
            failures.append(one)
    changes: dict[str, bytes | None] = {}
    with open_store(folder, create=bool(fresh)) as store:
        for chart in sorted({*fresh, *filter(scope.covers, store.charts())}):
            old, place = store.read(chart), label(folder / chart)
            kept, spared = _kept(old, place, chart, scope, set(fresh[chart]))
            new = to_files(kept | fresh[chart])
            changes |= {f"{chart}/{name}": None for name in old if name not in spared and name not in new}
            changes |= {
                f"{chart}/{name}": data for name, data in new.items() if not _same(old.get(name), data)
            }
        store.commit(changes)
    written, removed = (
        [label(folder / name) for name, data in changes.items() if (data is None) is gone]
        for gone in (False, True)
    )
    return UpdateSummary(
        sum(map(len, fresh.values())), written, removed, failures, _idle_masks(plan, scope, fresh)
    )


def _idle_masks(plan: Plan, scope: SnapshotScope, fresh: dict[str, Snapshot]) -> list[Mask]:
    if not all(keys <= fresh.get(chart, {}).keys() for chart, keys in scope.declared.items()):
        return []
    texts = {text for snapshot in fresh.values() for objects in snapshot.values() for text in objects}
    return unused_masks(map(json.loads, texts), plan.config.masks)


def _refuse_link_to_outside(given: Path | None) -> None:
    """Refuse a `--snapshots` folder that leads out of the working folder: a pull request can link it."""
    here = Path.cwd()
    if given and absolute(given).is_relative_to(here) and not given.resolve().is_relative_to(here.resolve()):
        cause = "a symbolic link leads out of the working folder: remove it, or name its target"
        raise HarnessError(cause, label(given))


def _kept(
    files: dict[str, bytes], place: str, chart: str, scope: SnapshotScope, fresh: set[CaseKey]
) -> tuple[Snapshot, list[str]]:
    """Return the stored cases and the stray files that stay."""
    try:
        stored = from_files(files, place)
    except HarnessError:
        # A damaged snapshot can be replaced, but only whole.
        if scope.covers(chart) and fresh >= scope.declared.get(chart, set()):
            return {}, []
        raise
    unused = scope.unused(chart, stored)
    kept = {key: objects for key, objects in stored.items() if key not in unused}
    return kept, [] if scope.covers(chart) else stray_files(files, place)


def _same(old: bytes | None, new: bytes) -> bool:
    """Tell whether two files are equal apart from their line ends."""
    return old is not None and old.replace(b"\r\n", b"\n") == new
