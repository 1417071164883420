"""One case, from its render to its findings."""

from dataclasses import replace

from harness.engine.failures import lint_findings, render_findings
from harness.engine.locating import located
from harness.engine.reproduce import reproduce_command
from harness.engine.rules import inspect, published
from harness.engine.session import Session
from harness.engine.snapshots.compare import compare, stored_release
from harness.model import Case, Finding, Release, RenderResult
from harness.model.results import CaseResult
from harness.rules.render import failures


def blank_result(case: Case) -> CaseResult:
    return CaseResult(case.id, case.chart.label, case.cluster.version, case.variant, case.axes)


def check_case(session: Session, case: Case, previous: Release | None = None) -> CaseResult:
    """All that is found, before `expect`, `severity`, `ignore` and the baseline have their say.

    The case upgrades `previous`, or else its snapshot.
    """
    reproduce = reproduce_command(case, session.plan, session.options)
    rendered = session.renderer.render(case)
    if session.config.snapshots and rendered.failure is None:
        previous = previous or stored_release(session, case, session.release(case, rendered))
    result, release = examine(session, case, rendered, previous)
    findings = [*result.findings, *(compare(session, case, release) if release else ())]
    if session.plan.leads.get(case.chart.path) is case:
        findings += lint_findings(session.renderer, case, rendered, findings)
    if session.covering and rendered.source:
        from harness.template.instrument.measure import measure

        result = replace(result, coverage=measure(case, session.renderer, rendered))
    release = release or session.release(case, rendered)  # Its values still tell what to redact.
    findings = located(session, case, findings, release)
    result = replace(result, idle_annotations=tuple(located(session, case, result.idle_annotations, release)))
    return published(replace(result, findings=tuple(findings)), release, reproduce)


def examine(
    session: Session, case: Case, rendered: RenderResult, previous: Release | None = None
) -> tuple[CaseResult, Release | None]:
    """The rules' findings on a render, not yet located; no snapshot and no `helm lint`."""
    blank = replace(blank_result(case), notes=rendered.notes)
    if case.fails_with is not None and rendered.source:
        return replace(blank, findings=_unless_failed_so(case, case.fails_with, rendered)), None
    if rendered.failure is not None:
        return replace(blank, findings=tuple(render_findings(rendered))), None
    release = replace(session.release(case, rendered), previous=previous)
    result = inspect(session, release, blank)
    notes = render_findings(rendered)
    if not release.manifests and not release.unreadable:
        notes.append(failures.EMPTY.finding(None, None, "this case renders no object"))
    return replace(result, findings=(*result.findings, *notes)), release


def _unless_failed_so(case: Case, wanted: str, rendered: RenderResult) -> tuple[Finding, ...]:
    if rendered.failed_with(wanted):
        return ()
    outcome = f"it failed with: {rendered.failure}" if rendered.failure else "it succeeded"
    file, line = case.declared_at or (None, None)
    message = f"the render must fail with {wanted!r}, but {outcome}"
    return (failures.DID_NOT_FAIL.finding(None, None, message, file=file, line=line),)
