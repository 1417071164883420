"""Writes snapshots, in two halves: any process records a case, and one of them writes what all recorded."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from harness.commands.check import Progress, check_cases, whole_charts
from harness.engine.baseline import write_baseline
from harness.engine.failures import render_findings
from harness.engine.session import Session
from harness.engine.snapshots.masking import masked_objects
from harness.engine.snapshots.scope import Scope, case_key, chart_key, has_snapshot
from harness.engine.suppressions import Verdicts
from harness.engine.workers import Workers
from harness.model import Case, HarnessError
from harness.model.patterns import matches
from harness.plan.config import Mask
from harness.snapshot.fields import canonical
from harness.snapshot.layout import CaseKey, Snapshot, from_files, stray_files, to_files
from harness.snapshot.masks import idle_masks
from harness.snapshot.redaction import redactor
from harness.snapshot.store import opened
from harness.system.files import absolute, label


class Recorded(NamedTuple):
    """Strings only, so that it can pass between machines."""

    case: str
    objects: list[str] | None = None
    """None if there is nothing to store; the old snapshot then stays."""
    failure: str | None = None


class Written(NamedTuple):
    cases: int
    written: list[str]
    removed: list[str]
    failures: list[Recorded]
    idle_masks: list[Mask]
    """Known only after a run of every case."""


def require_snapshots(session: Session) -> None:
    plan = session.plan
    if session.config.snapshots is None:
        raise HarnessError(
            "snapshots are off: add `snapshots: snapshots` to harness.yaml, or pass --snapshots DIR"
        )
    if plan.cases and not any(case.id in plan.declared for case in plan.cases):
        raise HarnessError("only the cases that are declared have snapshots, and these flags make other ones")


def update(session: Session, progress: Progress = lambda _: None) -> Written:
    plan = session.plan
    require_snapshots(session)
    session.prepare(checking=False)
    recorded = []
    with Workers(session, session.options.jobs) as workers:
        for one in workers.map(_record_nth, range(len(plan.cases))):
            # Most objects come back from many cases.
            recorded.append(one._replace(objects=one.objects and [*map(sys.intern, one.objects)]))
            progress(1)
    return write_snapshots(session, recorded)


def update_baseline(session: Session, file: Path | None, progress: Progress) -> tuple[Path, int]:
    """Accept what is found today. Returns the file, and how many findings it holds."""
    if (file := file or session.config.baseline) is None:
        raise HarnessError("name the file: `--baseline FILE`, or `baseline: FILE` in harness.yaml")
    plan, verdicts = session.plan, Verdicts(session, use_baseline=False)
    results = [*map(verdicts.settle, check_cases(session, progress), plan.cases)]
    whole = whole_charts(plan, results)
    if whole is None and plan.config.file is None:
        whole = {result.chart for result in results}
    return file, write_baseline(absolute(file), results, whole)


def _record_nth(session: Session, index: int) -> Recorded:
    return record_case(session, session.plan.cases[index])


def record_case(session: Session, case: Case) -> Recorded:
    if not has_snapshot(session.plan, case):
        return Recorded(case.id)
    rendered = session.renderer.render(case)
    if rendered.failure is not None:
        finding = render_findings(rendered)[0]
        expected = any(matches(rule, finding.rule) for rule in case.expect)
        redact = redactor(session.release(case, rendered))
        return Recorded(
            case.id,
            failure=None if expected else redact(str(rendered.failure._replace(message=finding.message))),
        )
    release = session.release(case, rendered)
    if release.unreadable:
        return Recorded(case.id, failure=f"{release.unreadable[0].file} writes something that is no object")
    return Recorded(case.id, sorted(map(canonical, masked_objects(session, case, release))))


def write_snapshots(session: Session, recorded: Iterable[Recorded]) -> Written:
    """Store what was recorded, and remove what the plan shows to be unused."""
    folder, scope = session.config.snapshots, Scope(session.plan)
    assert folder is not None
    _refuse_way_out(session)
    fresh: dict[str, Snapshot] = defaultdict(dict)
    failures = []
    for one in recorded:
        if one.objects is not None:
            case = session.plan.declared[one.case]
            fresh[chart_key(session.config, case.chart)][case_key(case)] = one.objects
        elif one.failure:
            failures.append(one)
    changes: dict[str, bytes | None] = {}
    with opened(folder, create=bool(fresh)) as store:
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
    return Written(sum(map(len, fresh.values())), written, removed, failures, _idle(session, scope, fresh))


def _idle(session: Session, scope: Scope, fresh: dict[str, Snapshot]) -> list[Mask]:
    if not all(keys <= fresh.get(chart, {}).keys() for chart, keys in scope.declared.items()):
        return []
    texts = {text for snapshot in fresh.values() for objects in snapshot.values() for text in objects}
    return idle_masks(map(json.loads, texts), session.config.masks)


def _refuse_way_out(session: Session) -> None:
    """A pull request can make a link of the folder that `--snapshots` names."""
    given, here = session.plan.selection.snapshots, Path.cwd()
    if given and absolute(given).is_relative_to(here) and not given.resolve().is_relative_to(here.resolve()):
        cause = "a symbolic link leads out of the working folder: remove it, or name its target"
        raise HarnessError(cause, label(given))


def _kept(
    files: dict[str, bytes], place: str, chart: str, scope: Scope, fresh: set[CaseKey]
) -> tuple[Snapshot, list[str]]:
    """The stored cases that stay, and the stray files that do."""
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
    """A checkout with CRLF line ends needs no rewriting."""
    return old is not None and old.replace(b"\r\n", b"\n") == new
