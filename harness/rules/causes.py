"""Turns several findings that have one cause into one."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from harness.model import Finding, Severity, Trait
from harness.rules.names import listing


def once_per_cause(findings: Iterable[tuple[Hashable, Finding]]) -> Iterator[Finding]:
    """Yield the first warning of each cause, naming the other objects that have it.

    Errors all stay, so that silencing one object never hides the failure of another.
    """
    by_cause: dict[Hashable, list[Finding]] = {}
    for index, (cause, finding) in enumerate(findings):
        key = (finding.rule, cause) if finding.severity is Severity.WARNING else index
        by_cause.setdefault(key, []).append(finding)
    for first, *rest in by_cause.values():
        others = dict.fromkeys(finding.object for finding in rest if finding.object != first.object)
        yield replace(first, details=f"The same goes for {listing(others)}.") if others else first


def without_repeated_steps(findings: list[Finding]) -> list[Finding]:
    """Return the findings with one for each field at which both a Helm step and another rule see a fault.

    The other rule's finding stays, unless it is only a warning and Helm fails. It gains the step's message,
    unless it is the API server's refusal anyway.
    """
    result = dict(enumerate(findings))
    for index, step in enumerate(findings):
        if Trait.HELM_STEP not in step.traits:
            continue
        others = [key for key, other in result.items() if _is_same_fault(step, other)]
        errors = [key for key in others if result[key].severity is Severity.ERROR]
        if step.severity is Severity.ERROR and not errors:
            result = {key: other for key, other in result.items() if key not in others}
        elif others and index in result:
            del result[index]
            if not _is_refusal(kept := result[key := (errors or others)[0]]):
                result[key] = replace(kept, details="\n".join(filter(None, (kept.details, step.message))))
    return list(result.values())


def _is_refusal(finding: Finding) -> bool:
    return finding.severity is Severity.ERROR and finding.rule.startswith(("api/", "schema/"))


def _is_same_fault(step: Finding, other: Finding) -> bool:
    if other.manifest is not step.manifest or not other.path or not step.path:
        return False
    if Trait.HELM_STEP in other.traits:
        return other.path == step.path and (step.severity, other.severity) == (
            Severity.WARNING,
            Severity.ERROR,
        )
    if not (other.rule.startswith(("api/", "schema/", "ref/")) or Trait.DUPLICATE in other.traits):
        return False
    return other.path == step.path or (_is_refusal(other) and other.path[: len(step.path)] == step.path)
