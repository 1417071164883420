"""One case, from its render to its findings."""

from dataclasses import replace

from harness.chart.dependencies import MissingDependency
from harness.chart.values import BadValues
from harness.engine.failures import failure_finding, lint_findings
from harness.engine.inspection import inspect, published
from harness.engine.locating import located
from harness.engine.reproduce import reproduce_command
from harness.engine.session import Session
from harness.engine.snapshots import compare, stored_release
from harness.helm.output import Rendered
from harness.model import Case, Finding, Release, Severity
from harness.model.results import CaseResult
from harness.rules.render import failures
from harness.system.processes import ProcessStopped


def blank_result(case: Case) -> CaseResult:
    return CaseResult(case.id, case.chart.label, case.cluster.version, case.variant, case.axes)


def check_case(session: Session, case: Case, previous: Release | None = None) -> CaseResult:
    """All that is found, before `expect`, `severity`, `ignore` and the baseline have their say.

    The case upgrades `previous`, or else its snapshot.
    """
    reproduce = reproduce_command(case, session.plan, session.options)
    try:
        rendered = session.renderer.render(case)
    except MissingDependency as error:
        finding = failures.MISSING_DEPENDENCY.finding(
            None, None, error.cause, hint=error.hint, file=error.file, line=error.line
        )
        return published(replace(blank_result(case), findings=(finding,)), None, reproduce)
    except BadValues as error:
        finding = failures.BAD_VALUES_FILE.finding(None, None, error.cause, file=error.file, line=error.line)
        return published(replace(blank_result(case), findings=(finding,)), None, reproduce)
    if session.config.snapshots and rendered.failure is None:
        previous = previous or stored_release(session, case, session.release(case, rendered))
    result, release = examine(session, case, rendered, previous)
    findings = [*result.findings, *(compare(session, case, release) if release else ())]
    if session.plan.leads.get(case.chart.path) is case and not rendered.stopped:
        findings += _lint(session, case, findings)
    if session.covering:
        from harness.template.instrument.measure import measure

        result = replace(result, coverage=measure(case, session.renderer, rendered))
    findings = located(session, case, findings, release)
    result = replace(result, idle_annotations=tuple(located(session, case, result.idle_annotations, release)))
    release = release or session.release(case, Rendered())  # Its values still tell what to redact.
    return published(replace(result, findings=tuple(findings)), release, reproduce)


def examine(
    session: Session, case: Case, rendered: Rendered, previous: Release | None = None
) -> tuple[CaseResult, Release | None]:
    """The rules' findings on a render, not yet located; no snapshot and no `helm lint`."""
    blank = blank_result(case)
    if case.fails_with is not None:
        return replace(blank, findings=_unless_failed_so(case, case.fails_with, rendered)), None
    if rendered.failure is not None:
        return replace(
            blank, findings=(failure_finding(rendered, session.renderer.source(case.chart)),)
        ), None
    release = replace(session.release(case, rendered), previous=previous)
    result = inspect(session, release, blank)
    notes = [failures.VALUES_DROPPED.finding(None, None, f"Helm warns: {text}") for text in rendered.warnings]
    if not release.manifests and not release.unreadable:
        notes.append(failures.EMPTY.finding(None, None, "this case renders no object"))
    return replace(result, findings=(*result.findings, *notes)), release


def _unless_failed_so(case: Case, wanted: str, rendered: Rendered) -> tuple[Finding, ...]:
    if rendered.failed_with(wanted):
        return ()
    outcome = f"it failed with: {rendered.failure}" if rendered.failure else "it succeeded"
    file, line = case.declared_at or (None, None)
    message = f"the render must fail with {wanted!r}, but {outcome}"
    return (failures.DID_NOT_FAIL.finding(None, None, message, file=file, line=line),)


def _lint(session: Session, case: Case, said: list[Finding]) -> list[Finding]:
    try:
        return list(lint_findings(session.renderer.lint(case), session.renderer.source(case.chart), said))
    except ProcessStopped as stopped:
        # The chart did render, so this proves no fault in it.
        return [failures.STOPPED.finding(None, None, f"`helm lint` {stopped}", severity=Severity.WARNING)]
