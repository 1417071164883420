"""Runs the cases of one side of a diff: the base, or the working tree."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.engine.batch import Progress
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model import Case, Finding, Manifest
from harness.model.render import StagedChart
from harness.model.results import CaseResult
from harness.snapshot.serializer import canonical_json

CHECK_STEPS = Step.RULES | Step.UPGRADE | Step.LINT | Step.LOCATE


class Side(NamedTuple):
    """What one case gives on one side."""

    findings: tuple[Finding, ...] = ()
    real: tuple[Manifest, ...] | None = None
    """None if the case does not render."""
    masked: tuple[str, ...] = ()
    """The same objects as a snapshot holds them, as JSON."""
    notes: tuple[str, ...] = ()
    chart: StagedChart | None = None
    """Set only for a rehearsal."""


def run_side(session: Session, tasks: Sequence[tuple[Case, Step]], progress: Progress) -> Iterator[Side]:
    """Run each case with its steps. A case with no step is only rendered."""
    if not tasks:
        return
    session.prepare(case.cluster.minor for case, _ in tasks)
    baseline = session.plan.config.baseline
    suppressions = Suppressions(
        session.plan, session.rules, use_baseline=bool(baseline and baseline.exists())
    )
    # Cases mostly render the same objects, and one copy of each is enough.
    shared: dict[object, Manifest] = {}
    with session.workers() as workers:
        for (case, steps), (result, side) in zip(tasks, workers.map(_run, tasks), strict=True):
            real = side.real and tuple(shared.setdefault((m.file, m.text, m.prefix), m) for m in side.real)
            findings = suppressions.apply(result, case).findings if steps else ()
            skipped = [f"{case.id} is skipped: {result.skipped}."] if result.skipped else []
            yield Side(
                findings, real, tuple(map(sys.intern, side.masked)), (*result.notes, *skipped), side.chart
            )
            progress(1)


def _run(session: Session, task: tuple[Case, Step]) -> tuple[CaseResult, Side]:
    case, steps = task
    rendered, release, result, _ = session.runner.run_case(case, steps)
    if rendered.failure:
        return result, Side()
    # Both sides show their installs, so that an upgrade's own ways don't look like changes.
    masked = session.runner.masked_objects(release.case or case, release, any_helm=False) if steps else ()
    chart = session.renderer.stage(rendered) if session.options.rehearse else None
    return result, Side(real=release.manifests, masked=tuple(map(canonical_json, masked)), chart=chart)
