"""What one case gives on one side of the comparison."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from harness.engine.case import blank_result, check_case
from harness.engine.repository_crds import crd_index
from harness.engine.session import Session
from harness.engine.snapshots.masking import masked_objects
from harness.engine.suppressions import Verdicts
from harness.engine.workers import Workers
from harness.model import Case, Finding, Manifest, Release
from harness.model.results import CaseResult
from harness.snapshot.fields import canonical


class Side(NamedTuple):
    findings: tuple[Finding, ...] = ()
    real: tuple[Manifest, ...] | None = None
    """None if the case does not render."""
    masked: tuple[str, ...] = ()
    """The same objects as a snapshot holds them, as JSON."""


class Task(NamedTuple):
    case: Case
    previous: tuple[Manifest, ...] | None = None
    only_render: bool = False


def observe(session: Session, tasks: Sequence[Task], progress: Callable[[int], None]) -> Iterator[Side]:
    if not tasks:
        return
    session.prepare()
    crd_index(session)
    baseline = session.config.baseline
    verdicts = Verdicts(session, use_baseline=baseline is not None and baseline.exists())
    # Cases mostly render the same objects, and one copy of each is enough.
    shared: dict[object, Manifest] = {}
    with Workers(session, session.options.jobs) as workers:
        for task, (result, side) in zip(tasks, workers.map(_observe, tasks), strict=True):
            real = side.real and tuple(shared.setdefault((m.file, m.text, m.prefix), m) for m in side.real)
            findings = () if task.only_render else verdicts.settle(result, task.case).findings
            yield Side(findings, real, tuple(map(sys.intern, side.masked)))
            progress(1)


def _observe(session: Session, task: Task) -> tuple[CaseResult, Side]:
    case = task.case
    # The pipeline knows a chart's lead case by identity, which pickling loses.
    if not task.only_render:
        case = next(own for own in session.plan.cases if own.id == case.id)
    previous = None
    if task.previous is not None:
        previous = Release(task.previous, case.cluster, case.release_name, case.namespace)
    result = blank_result(case) if task.only_render else check_case(session, case, previous)
    rendered = session.renderer.render(case)
    if rendered.failure:
        return result, Side()
    release = session.release(case, rendered)
    masked = () if task.only_render else masked_objects(session, case, release, any_helm=False)
    return result, Side(real=release.manifests, masked=tuple(map(canonical, masked)))
