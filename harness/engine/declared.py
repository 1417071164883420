"""Adapts the findings of a Flux or Argo CD release for a user who deploys the chart and didn't write it."""

from dataclasses import replace
from pathlib import Path

from harness.model import Case, FieldPath, Finding, Release, Severity, format_path
from harness.model.case import STAND_IN, Declaration
from harness.model.finding import Trait
from harness.model.paths import dig, leaves, without_indices
from harness.model.results import CaseResult

_FOLDED_NOTE = "Warnings about the templates of charts from elsewhere are folded away, and count as silenced."
_FROM_OTHERS_NOTE = "Objects that a release needs but doesn't make are taken to exist."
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
    findings, folded, from_others = [], 0, 0
    for finding in result.findings:
        origin, is_warning = finding.value_origin, finding.severity is Severity.WARNING
        is_users = origin is not None and not (origin.file or "").startswith(foreign)
        is_foreign = (finding.file or "").startswith(foreign) or bool(case.chart.origin and not finding.file)
        if origin and origin.key in map(format_path, unknown_keys):
            continue
        if finding.rule in _ABOUT_VALUES and (declaration.is_generated or finding.file in declaration.shared):
            continue
        if (
            is_warning
            and Trait.MISSING_OBJECT in finding.traits
            and declaration.file
            and not case.cluster.name
        ):
            from_others += 1
        elif is_warning and is_foreign and not is_users and not finding.rule.startswith("upgrade/"):
            folded += 1
        else:
            finding = _moved(finding, case, declaration, is_users) if is_foreign else finding
            findings.append(_softened(finding, declaration))
    notes = [f"{case.id} is checked without {', '.join(declaration.missing)}."] * bool(declaration.missing)
    notes += [f"{name} is not known, so a stand-in takes its place." for name in declaration.stand_ins]
    notes += [_FOLDED_NOTE] * bool(folded) + [_FROM_OTHERS_NOTE] * bool(from_others)
    silenced = result.silenced + folded + from_others
    # Many releases may share a chart, and a note about it is then said once.
    about_chart = (_with_chart_name(note, case) for note in result.notes)
    return replace(result, findings=tuple(findings), silenced=silenced, notes=(*about_chart, *notes))


def _with_chart_name(text: str, case: Case) -> str:
    """Name the files of a remote chart by its own name and version, and not by the release."""
    return text.replace(f"{case.chart.label}/", f"{case.chart.origin or case.chart.label}/")


def _softened(finding: Finding, declaration: Declaration) -> Finding:
    """Turn an error into a warning if another release, or values that we can't read, may mend it."""
    if finding.rule.endswith("/missing-object") and declaration.file:
        return replace(finding, severity=Severity.WARNING)
    is_about_object = (
        finding.object and not finding.rule.startswith(("upgrade/", "snapshot/")) and not finding.is_crash
    )
    if declaration.missing and finding.severity is Severity.ERROR and is_about_object:
        hint = f"{declaration.missing[0]} may mend this; if not, {finding.hint}"
        return replace(finding, severity=Severity.WARNING, hint=hint)
    return finding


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
    found = next((found for found in result.findings if found.rule in causes), None)
    if found is None or release.previous is not None:
        return None
    failure = found.message
    lacks_value = found.rule == causes[0] or not {Trait.NIL_POINTER, Trait.WRONG_TYPE}.isdisjoint(
        found.traits
    )
    if "chart requires kubeVersion" in failure:
        return failure
    if declaration.missing:
        return f"it does not render without {', '.join(declaration.missing)}: {failure}"
    if declaration.is_generated and lacks_value:
        return f"it needs a value that its parent chart may get from outside the repository: {failure}"
    if STAND_IN in failure or any(str(without_indices(path)[-1]) in failure for path in unknown_keys):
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
    inside = finding.file and _with_chart_name(finding.file, case)
    template = inside and f"in the chart: {inside}" + (f":{finding.line}" if finding.line else "")
    details = "\n".join(filter(None, [finding.details, template])) or None
    return replace(finding, file=file, line=line, source_line=None, details=details)
