"""Reports changes to an existing object that the API server, or the object's CRD, refuses."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harness.lifecycle import FaultKind, Outcome, outcome_of
from harness.model import Finding, Manifest, Release, Severity, format_path
from harness.model.paths import dig
from harness.rules.install.ids import BY_FAULT
from harness.rules.install.verdicts import for_each_helm
from harness.rules.registry import builtin_checks
from harness.rules.rule import Rule, check
from harness.rules.schema.admissions import custom_resources
from harness.rules.upgrade.compare import RefusedChange, Update, updates
from harness.rules.upgrade.frozen import CHECKS

IMMUTABLE = Rule(
    "upgrade/immutable",
    Severity.ERROR,
    "A field changes that can't change once the object exists, so `helm upgrade` fails. It is a warning "
    "where that depends on the state of the cluster.",
    "keep the previous value, or give the object a new name so that Helm replaces it",
    "selector:\n  matchLabels:\n    app: web\n    component: server  # the previous release had only `app`",
)

_HINTS = {
    "Job": "make the Job a hook, which Helm deletes and creates again, or put the revision in its name",
    "StatefulSet": "keep the previous value; otherwise users must first run `kubectl delete statefulset "
    "--cascade=orphan`, so say that in the upgrade notes",
    "PersistentVolumeClaim": "keep the previous value: replacing the claim loses its data",
    "CustomResourceDefinition": "keep the previous value: replacing a CRD deletes all of its objects",
    **dict.fromkeys(
        ("ConfigMap", "Secret"), "keep the previous value, or put a hash of the content in the name"
    ),
}
_PRIVATE_STEPS = {"data", "stringData", "binaryData", "env", "args", "command", "parameters"}
_LONGEST_VALUE = 60
# Helm 4 applies an object over a hook or a duplicate of the same name, even on an install.
_ON_INSTALL = BY_FAULT[FaultKind.ALREADY_EXISTS]["install"]


@check(IMMUTABLE, _ON_INSTALL)
def immutable_fields(release: Release) -> Iterator[Finding]:
    return for_each_helm(release, _findings)


def _findings(release: Release, outcome: Outcome) -> Iterator[Finding]:
    for old, new, update in updates(outcome):
        refusals = [refusal for run in CHECKS.get(new.kind, ()) for refusal in run(update)]
        for refusal in refusals if refusals and could_be_installed(release, old) else ():
            found = _finding(new, update, refusal)
            if outcome.command == "upgrade":
                yield found
            else:
                message = f"`helm install` applies this over another {new.ref}: {found.message}"
                yield _ON_INSTALL.finding(new, ("metadata", "name"), message, severity=found.severity)


def could_be_installed(release: Release, old: Manifest) -> bool:
    """Return whether the server would have accepted the old object. If not, there is none to change."""
    checks = [each for each in builtin_checks() if all(rule.id.startswith("api/") for rule in each.rules)]
    alone = replace(release, manifests=(old,), previous=None)
    found = (finding for each in checks for finding in each.run(alone))
    # A version that is no longer served may have been when the object was made.
    return not any(f.severity is Severity.ERROR and f.rule != "api/not-served" for f in found)


def _finding(new: Manifest, update: Update, refusal: RefusedChange) -> Finding:
    kind, unless = new.kind, refusal.unless
    if kind == "Job" and (seconds := dig(update.old, "spec", "ttlSecondsAfterFinished")) is not None:
        unless = f"the Job is gone by then, {seconds} s after it finished"
    field = format_path(refusal.path)
    why = refusal.why or f"that can't change in an existing {kind}"
    message = f"{field} {_what_happens(update, refusal)}, but {why}"
    if unless:
        message += f": the upgrade fails unless {unless}"
    severity = Severity.WARNING if unless else Severity.ERROR
    return IMMUTABLE.finding(new, refusal.path, message, hint=_HINTS.get(kind), severity=severity)


def _what_happens(update: Update, refusal: RefusedChange) -> str:
    old, new = update.sides(*refusal.path)
    shown = [None if _PRIVATE_STEPS.intersection(refusal.path) else _shown(side) for side in (old, new)]
    if old is None and new is not None:
        return f"is newly set to {shown[1]}" if shown[1] else "is newly set"
    if new is None and old is not None:
        return f"was {shown[0]} and is removed" if shown[0] else "is removed"
    return f"changes from {shown[0]} to {shown[1]}" if all(shown) else "changes"


def _shown(value: Any) -> str | None:
    plain = value if isinstance(value, list) else [value]
    text = json.dumps(value, ensure_ascii=False)
    fits = len(text) <= _LONGEST_VALUE and not any(item is None or isinstance(item, dict) for item in plain)
    return text if fits else None


CEL_TRANSITION = Rule(
    "upgrade/cel-transition",
    Severity.ERROR,
    "A change to a custom resource fails a rule of its CRD that compares it with `oldSelf`.",
    "keep the previous value, or give the object a new name so that Helm replaces it",
    "# rule: self == oldSelf\nstorageClass: fast  # was: standard",
)


@check(CEL_TRANSITION)
def cel_transitions(release: Release) -> Iterator[Finding]:
    patched = {new for _, new in outcome_of(release).changes}
    for resource in custom_resources(release):
        admission = resource.admission
        for failure in admission.failures if admission and resource.manifest in patched else ():
            if failure.is_transition:
                message = f"the CRD refuses this change: {failure.message}"
                yield resource.qualified(CEL_TRANSITION.finding(resource.manifest, failure.path, message))
