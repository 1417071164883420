"""Reports changes in `crds/`, which an upgrade leaves out, and the resources that need them."""

import shlex
from collections.abc import Iterator

from harness.gocompat.regex import RegexTooLarge
from harness.kube.crds import CRD_GROUP, installed_crds
from harness.kube.custom.admission import admit, definition_in
from harness.kube.custom.coercion import TooManyDefaults
from harness.lifecycle import Outcome, Write, outcome_of
from harness.model import FieldPath, Finding, Release, Severity, Trait
from harness.rules.causes import once_per_cause
from harness.rules.index.grants import CHANGE, Grants
from harness.rules.index.workloads import Workloads
from harness.rules.install.verdicts import failing, for_each_helm
from harness.rules.rule import Rule, check

NOT_UPGRADED = Rule(
    "upgrade/crd-not-upgraded",
    Severity.WARNING,
    "A CRD in `crds/` is new or changed, but Helm applies that folder only on an install.",
    "have users apply the CRDs before they upgrade",
    "# crds/widget.yaml gains the field `colour`",
)
NEEDS_NEW_CRD = Rule(
    "upgrade/needs-new-crd",
    Severity.ERROR,
    "A custom resource needs a change to its CRD that the cluster lacks when Helm writes the resource. "
    "It is a warning where the server drops the new field and goes on.",
    "ship the CRD's change a release earlier, and have users apply it",
    "kind: Widget\nspec: {colour: red}   # only the new crds/widget.yaml has `colour`",
    (Trait.HELM_STEP,),
)


@check(NOT_UPGRADED, NEEDS_NEW_CRD)
def crd_changes(release: Release) -> Iterator[Finding]:
    if not (release.previous and release.helm_major):
        return
    found = [*once_per_cause((None, each) for each in _stale(release)), *for_each_helm(release, _needs)]
    if found and not _has_crd_upgrader(release):
        yield from found


def _has_crd_upgrader(release: Release) -> bool:
    """Tell whether a pre-upgrade hook has the right to change CRDs, as charts that apply their own do."""
    hooks = (pod for pod in release.derived(Workloads).pods if "pre-upgrade" in pod.owner.hooks)
    return any(
        release.derived(Grants).may(pod, CHANGE, f"customresourcedefinitions.{CRD_GROUP}") for pod in hooks
    )


def _stale(release: Release) -> Iterator[Finding]:
    chart = shlex.quote(release.source.label) if release.source else "CHART"
    hint = f"first run: helm show crds {chart} | kubectl apply --server-side --force-conflicts -f -"
    for new, old in outcome_of(release).stale_crds:
        message = f"this CRD {'has changed' if old else 'is new'}, but `helm upgrade` doesn't apply `crds/`"
        yield NOT_UPGRADED.finding(new, ("metadata", "name"), message, hint=hint)


def _needs(release: Release, outcome: Outcome) -> Iterator[Finding]:
    for write in outcome.writes:
        new, old, crd = write
        wanted = installed_crds(release).get((new.group, new.kind)) if crd else None
        if not crd or (wanted and wanted.body == crd.body) or (old and old.body == new.body):
            continue
        for path, reason, is_pruned in _objections(write, release.cluster.minor):
            message, severity = failing(outcome, f"by the CRD of the previous release, {reason}")
            if is_pruned and outcome.helm_major < 4:
                message, severity = (
                    "the server drops this field, which the installed CRD lacks",
                    Severity.WARNING,
                )
            yield NEEDS_NEW_CRD.finding(new, path, message, severity=severity)


def _objections(write: Write, minor: int) -> Iterator[tuple[FieldPath, str, bool]]:
    """Yield what the stored CRD has against a resource: the path, the reason, and whether it only prunes."""
    new, old, crd = write
    if not (definition := definition_in(crd, new.api_version.rpartition("/")[2])):
        return
    try:
        admission = admit(
            new.body, definition, minor, old.body if old and old.api_version == new.api_version else None
        )
    except (TooManyDefaults, RegexTooLarge):
        return  # schema/unchecked says so.
    yield from ((path, "this field is unknown", True) for path in admission.unknown)
    broken = [(each.place, each.path, each.message) for each in admission.violations]
    broken += [(each.place, each.path, each.message) for each in admission.failures if each.is_checked]
    for place, path, message in broken:
        if not admission.is_excused(place):
            yield path, f"this is invalid: {message}", False
