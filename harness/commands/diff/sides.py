"""Runs the cases of one side of a diff: the base, or the working tree."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from harness.engine.batch import Progress
from harness.engine.case import CaseRun
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model import Case, Finding, Json, Manifest
from harness.model.render import StagedChart
from harness.model.results import CaseResult
from harness.report.diff.model import Topic
from harness.snapshot.notes import notes_object
from harness.snapshot.redaction import without_credentials
from harness.snapshot.serializer import canonical_json

CHECK_STEPS = Step.RULES | Step.UPGRADE | Step.LINT | Step.LOCATE


class Side(NamedTuple):
    """Holds the output and the findings of one case on one side of the diff."""

    findings: tuple[Finding, ...] = ()
    real: tuple[Manifest, ...] | None = None
    """This is None if the case does not render."""
    masked: tuple[str, ...] = ()
    """These are the masked objects, as JSON, in the form that a snapshot stores."""
    notes: tuple[str, ...] = ()
    chart: StagedChart | None = None
    """The staged chart is set only for a rehearsal."""
    extras: tuple[str, ...] = ()
    """These are NOTES.txt and the objects that only an upgrade renders, masked, as JSON."""
    digest: str | None = None
    """Of the chart's files with its dependencies; None if they can't be had."""
    verdict: tuple[Finding, ...] = ()
    """What the chart's new version does to the case's values."""
    news: tuple[tuple[Topic, str], ...] = ()


class CasePair(NamedTuple):
    """A case of the new side that the change can affect."""

    case: Case
    side: Side
    was: Case | None
    base: Side
    """Empty for a new case."""


def suppressions_of(session: Session) -> Suppressions:
    baseline = session.plan.config.baseline
    return Suppressions(session.plan, session.rules, use_baseline=bool(baseline and baseline.exists()))


def run_side(session: Session, tasks: Sequence[tuple[Case, Step]], progress: Progress) -> Iterator[Side]:
    """Run each case with its steps. A case with no step is only rendered."""
    if not tasks:
        return
    session.cases_to_run = [case for case, _ in tasks]
    session.prepare(case.cluster.minor for case, _ in tasks)
    suppressions = suppressions_of(session)
    # Cases mostly render the same objects, and one copy of each is enough.
    shared: dict[object, Manifest] = {}
    with session.workers() as workers:
        for (case, steps), (result, side) in zip(tasks, workers.map(_run, tasks), strict=True):
            real = side.real and tuple(shared.setdefault((m.file, m.text, m.prefix), m) for m in side.real)
            findings = suppressions.apply(result, case).findings if steps else ()
            skipped = [f"{case.id} is skipped: {result.skipped}."] if result.skipped else []
            masked, notes = tuple(map(sys.intern, side.masked)), (*result.notes, *skipped)
            yield side._replace(findings=findings, real=real, masked=masked, notes=notes)
            progress(1)


def _run(session: Session, task: tuple[Case, Step]) -> tuple[CaseResult, Side]:
    case, steps = task
    run = session.runner.run_case(case, steps)
    digest = run.rendered.source.digest if run.rendered.source else None
    if run.rendered.failure:
        return run.result, Side(digest=digest)
    chart = session.renderer.stage(run.rendered) if session.options.rehearse else None
    side = Side(real=run.release.manifests, chart=chart, digest=digest)
    if not steps:
        return run.result, side
    objects, notes = _masked_install(session, run)
    extras = tuple(map(canonical_json, [*notes, *_masked_upgrade(session, run)]))
    return run.result, side._replace(masked=tuple(map(canonical_json, objects)), extras=extras)


def _masked_install(session: Session, run: CaseRun) -> tuple[list[Json], list[Json]]:
    """Return the objects and the notes. Both sides show installs, or an upgrade would look like a change."""
    release, case, count = run.release, run.release.case, len(run.release.manifests)
    assert case
    if release.notes_text and release.notes_text.strip():
        release = replace(release, manifests=(*release.manifests, notes_object(release.notes_text)))
    bodies = session.runner.masked_objects(case, release, any_helm=False)
    return bodies[:count], [body | {"text": without_credentials(body["text"])} for body in bodies[count:]]


def _masked_upgrade(session: Session, run: CaseRun) -> list[Json]:
    """Return the objects that the chart renders when it upgrades itself, but not when it is installed."""
    installed = {(each.file, each.kind) for each in run.release.manifests}
    for (case, _, release), _ in run.upgrades:
        is_new = [(each.file, each.kind) not in installed for each in release.manifests]
        if case.chart_version and any(is_new):
            pinned = replace(case, chart_version=None)
            return list(compress(session.runner.masked_objects(pinned, release, any_helm=False), is_new))
    return []
