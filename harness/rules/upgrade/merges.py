"""Reports updates that go wrong when Helm merges the new object into the live one."""

from collections.abc import Iterator

from harness.kube.defaults import with_defaults
from harness.lifecycle import FaultKind, Outcome
from harness.lifecycle.merge import Clash, as_applied
from harness.model import FieldPath, Finding, Manifest, Release, Severity, Trait, format_path
from harness.model.paths import dig
from harness.rules.api import ids
from harness.rules.api.walk import faults_as_new
from harness.rules.install.ids import BY_FAULT
from harness.rules.install.verdicts import failing, for_each_helm
from harness.rules.rule import Rule, check
from harness.rules.schema.fields import UNKNOWN_FIELD
from harness.rules.upgrade.compare import Update, updates
from harness.rules.upgrade.immutable import could_be_installed

MERGE_INVALID = Rule(
    "upgrade/merge-invalid",
    Severity.ERROR,
    "The new object is valid, but not once it is merged into the live one, which keeps what the server "
    "filled in.",
    "first release a version that writes the server's default out, so that Helm can remove it; or give the "
    "object a new name",
    "strategy: {type: Recreate}   # the server added rollingUpdate to the previous release",
    (Trait.HELM_STEP,),
)
MERGE_LOSS = Rule(
    "upgrade/merge-loss",
    Severity.WARNING,
    "Helm 3's patch succeeds, but loses or mixes up list items that share a key, such as one port for "
    "TCP and for UDP.",
    "give each item its own key, or have users upgrade with --force once, which replaces the object",
    "ports:\n  - {name: tcp, port: 53}\n  - {name: udp, port: 53, protocol: UDP}   # new in this release",
    (Trait.HELM_STEP,),
)
_LIST_KEY = BY_FAULT[FaultKind.LIST_KEY]["upgrade"]


@check(MERGE_INVALID, MERGE_LOSS, _LIST_KEY)
def merges(release: Release) -> Iterator[Finding]:
    if release.previous:
        yield from for_each_helm(release, _findings)


def _findings(release: Release, outcome: Outcome) -> Iterator[Finding]:
    for old, new, update in updates(outcome):
        # Of an object that was read from a cluster, we can't tell which fields Helm would remove.
        if not as_applied(old.body):
            continue
        if (fault := next(_new_faults(new, update), None)) and could_be_installed(release, old):
            where = format_path(fault.path or ())
            reason = f"merged into the live {new.kind}, {where} is invalid: {fault.message}"
            message, _ = failing(outcome, reason)
            yield MERGE_INVALID.finding(new, _written_part(new, fault.path or ()), message)
        elif release.helm_major:
            yield from (_clash(outcome, new, clash) for clash in update.merged.clashes)
            for path in update.merged.unknown:
                message, _ = failing(outcome, "Helm 3 can't patch a changed map or list that the kind lacks")
                yield MERGE_INVALID.finding(new, path, message, hint=UNKNOWN_FIELD.remedy)


def _new_faults(new: Manifest, update: Update) -> Iterator[Finding]:
    if update.new == with_defaults(new, update.minor):
        return
    own = {(each.rule, each.path) for each in faults_as_new(new, update.minor)}
    for fault in faults_as_new(Manifest(update.new), update.minor):
        # When a Service changes its type, the server clears the fields that no longer apply.
        is_cleared = new.kind == "Service" and (fault.path or ())[:2] != ("spec", "ports")
        if (fault.rule, fault.path) not in own and fault.rule != ids.REFUSED_LATER.id and not is_cleared:
            yield fault


def _written_part(new: Manifest, path: FieldPath) -> FieldPath:
    return path if not path or dig(new.body, *path) is not None else _written_part(new, path[:-1])


def _clash(outcome: Outcome, new: Manifest, clash: Clash) -> Finding:
    cause = f"Helm 3 tells this list's items apart by `{clash.key}` alone, which repeats"
    if clash.is_refused:
        unless = "" if clash.is_certain else "Helm happens to pair the items well"
        message, severity = failing(outcome, f"{cause}, and the server refuses the patch's order", unless)
        return _LIST_KEY.finding(new, clash.path, message, severity=severity)
    fate = "does not reach" if clash.is_certain else "may not reach"
    return MERGE_LOSS.finding(new, clash.path, f"this item {fate} the cluster as it is written: {cause}")
