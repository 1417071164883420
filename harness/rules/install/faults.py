"""Reports the faults that the model of Helm's steps finds."""

from collections.abc import Iterator

from harness.lifecycle import Fault, FaultKind, Outcome, outcome_of
from harness.model import Finding, Release
from harness.rules.install.ids import BY_FAULT, rules_of
from harness.rules.install.missing import is_hook_order, missing_objects
from harness.rules.install.verdicts import failing, for_each_helm
from harness.rules.rule import check


@check(*rules_of("install"), *rules_of("upgrade"))
def helm_steps(release: Release) -> Iterator[Finding]:
    if release.helm_major:
        yield from for_each_helm(release, _findings)
    elif release.previous and not release.case:
        # Bare manifests may go to kubectl, so only a former hook shows that Helm must adopt an object.
        hooks = {each.ref for each in release.previous.manifests if each.hooks}
        not_owned = BY_FAULT[FaultKind.NOT_OWNED]["upgrade"].id
        found = _findings(release, outcome_of(release)) if hooks else ()
        yield from (each for each in found if each.rule == not_owned and each.object in hooks)


def _findings(release: Release, outcome: Outcome) -> Iterator[Finding]:
    faults = [fault for fault in outcome.faults if fault.kind is not FaultKind.MISSING_OBJECT]
    faults += (
        each for each in missing_objects(release, outcome) if not is_hook_order(release, outcome, each)
    )
    seen = set()
    for fault in faults:
        rule = BY_FAULT[fault.kind].get(outcome.command)
        if rule and (cause := _cause(fault)) not in seen:
            seen.add(cause)
            message, severity = failing(outcome, fault.message, fault.unless)
            if fault.kind is FaultKind.HOOK_DELETES:
                message, severity = fault.message, rule.severity
            hint = _hint(outcome, fault)
            yield rule.finding(
                fault.manifest, fault.path, message, hint=hint, severity=severity, file=fault.file
            )


def _cause(fault: Fault) -> object:
    """Return what is the same for all that lack one namespace or CRD, and for all of a hook's events."""
    if fault.missing and fault.missing.kind in ("Namespace", "CustomResourceDefinition"):
        return fault.missing
    return fault.manifest, fault.path, fault.file


def _hint(outcome: Outcome, fault: Fault) -> str | None:
    if fault.kind is FaultKind.NOT_OWNED and fault.manifest and fault.manifest.kind == "Namespace":
        return "leave the Namespace out of the chart, and install with --create-namespace"
    if fault.kind is FaultKind.UNMAPPED and outcome.command == "upgrade":
        return "ship the CRD's change a release earlier, or have users apply it before they upgrade"
    return None
