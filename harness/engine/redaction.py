"""Removes Secret values from a case's result, before it is cached or shown."""

from dataclasses import replace

from harness.model import Finding, Release
from harness.model.results import CaseResult
from harness.plan.selection import Selection
from harness.snapshot.redaction import redact_argument, redact_finding, redactor


def redact_result(result: CaseResult, release: Release, reproduce: str | None = None) -> CaseResult:
    """Return the result without Secret values or manifests, and with the case named on each finding."""

    def redact(finding: Finding) -> Finding:
        clean = redact_finding(finding, release)
        return replace(clean, reproduce=reproduce, chart=result.chart, cases=(result.id,))

    return replace(
        result,
        findings=tuple(map(redact, result.findings)),
        idle_annotations=tuple(map(redact, result.idle_annotations)),
        notes=tuple(redactor(release)(note) for note in result.notes),
    )


def redact_selection(selection: Selection, release: Release) -> Selection:
    """Return the selection without Secret values in its `--set` arguments, for a command that is shown."""
    arguments = (each._replace(text=redact_argument(*each, release)) for each in selection.values.arguments)
    return replace(selection, values=replace(selection.values, arguments=tuple(arguments)))
