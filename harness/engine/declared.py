"""Fits the run of a declared release to the person who deploys the chart, and did not write it."""

from dataclasses import replace
from pathlib import Path

from harness.model import Case, FieldPath, Finding, Release, Severity, format_path
from harness.model.case import STAND_IN, Declaration
from harness.model.paths import dig, leaves
from harness.model.results import CaseResult

_ABOUT_VALUES = ("lint/unknown-value", "lint/ineffective-value")


def without_stand_in_findings(findings: list[Finding]) -> list[Finding]:
    """Drop the findings about a field that holds a stand-in for an unknown value."""

    def is_about_stand_in(finding: Finding) -> bool:
        value = dig(finding.manifest.body, *finding.path) if finding.manifest and finding.path else None
        return STAND_IN in finding.message or (isinstance(value, str) and STAND_IN in value)

    return [found for found in findings if found.rule.startswith("render/") or not is_about_stand_in(found)]


def for_deployer(case: Case, declaration: Declaration, release: Release, result: CaseResult) -> CaseResult:
    """Point the located findings at the user's own files, and fold away what the user can't mend or know."""
    unknown_keys = [path for path, value in leaves(release.values) if STAND_IN in str(value)]
    if reason := _why_skipped(release, declaration, result, unknown_keys):
        return replace(result, findings=(), skipped=reason)
    family = release.source.family() if release.source else ()
    foreign = tuple(
        f"{chart.label}/" for chart in family if case.chart.origin or not Path(chart.label).is_dir()
    )
    findings, folded = [], 0
    for finding in result.findings:
        origin = finding.value_origin
        if origin and origin.key in map(format_path, unknown_keys):
            continue
        if finding.rule in _ABOUT_VALUES and (declaration.is_generated or finding.file in declaration.shared):
            continue
        if (finding.file or "").startswith(foreign) or (finding.file is None and case.chart.origin):
            is_users = origin is not None and not (origin.file or "").startswith(foreign)
            if (
                not is_users
                and finding.severity is Severity.WARNING
                and not finding.rule.startswith("upgrade/")
            ):
                folded += 1
                continue
            finding = _moved(finding, case, declaration, is_users)
        if (
            declaration.missing
            and finding.severity is Severity.ERROR
            and finding.object
            and release.previous is None
        ):
            finding = replace(
                finding, severity=Severity.WARNING, hint=f"check whether {declaration.missing[0]} mend this"
            )
        findings.append(finding)
    notes = [f"{case.id} is checked without {', '.join(declaration.missing)}."] * bool(declaration.missing)
    notes += [f"{name} is not known, so a stand-in takes its place." for name in declaration.stand_ins]
    notes += [
        "Warnings about the templates of charts from elsewhere are folded away, and count as silenced."
    ] * bool(folded)
    return replace(
        result, findings=tuple(findings), silenced=result.silenced + folded, notes=(*result.notes, *notes)
    )


def skipped_if_faulty(result: CaseResult) -> CaseResult:
    """Skip a case whose values nobody deploys if it has an error, and name that error as the reason."""
    errors = [found for found in result.findings if found.severity is Severity.ERROR and not found.is_crash]
    if not errors or any(found.rule.startswith(("snapshot/", "render/missing")) for found in errors):
        return result
    reason = f"no release has these values, which give {errors[0].rule}: {errors[0].message}"
    return replace(
        result, findings=tuple(found for found in result.findings if found.is_crash), skipped=reason
    )


def _why_skipped(
    release: Release, declaration: Declaration, result: CaseResult, unknown_keys: list[FieldPath]
) -> str | None:
    """Return the reason, if the render's failure may be due to something that we don't know."""
    causes = ("render/values-refused", "render/template-error", "render/invalid-yaml", "render/failed")
    failure = next((found.message for found in result.findings if found.rule in causes), None)
    if failure is None or release.previous is not None:
        return None
    if "chart requires kubeVersion" in failure:
        return failure
    if declaration.missing:
        return f"it does not render without {', '.join(declaration.missing)}: {failure}"
    if STAND_IN in failure or any(str(path[-1]) in failure for path in unknown_keys):
        return f"it does not render with stand-ins for {', '.join(declaration.stand_ins)}: {failure}"
    return None


def _moved(finding: Finding, case: Case, declaration: Declaration, is_users: bool) -> Finding:
    """Move a finding from a foreign template to the value that caused it, or else to the chart's version."""
    origin = finding.value_origin
    file, line = (
        (origin.file, origin.line)
        if origin and origin.file and is_users
        else (declaration.file, declaration.line)
    )
    if file is None:
        return finding
    inside = finding.file and finding.file.replace(
        case.chart.label, str(case.chart.origin or case.chart.label)
    )
    template = inside and f"in the chart: {inside}" + (f":{finding.line}" if finding.line else "")
    details = "\n".join(filter(None, [finding.details, template])) or None
    return replace(finding, file=file, line=line, source_line=None, details=details)
