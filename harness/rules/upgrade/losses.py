"""Reports objects that hold data and that an upgrade deletes, or leaves behind for an empty successor."""

from collections.abc import Iterator
from dataclasses import replace

from harness.kube.catalog import builtin_groups
from harness.kube.crds import defined_kind
from harness.lifecycle import outcome_of
from harness.lifecycle.revision import folder_of, in_crds_folder, is_kept
from harness.model import Finding, Manifest, Release, Severity
from harness.model.spelling import closest
from harness.rules.rule import Rule, check

REMOVED = Rule(
    "upgrade/removed",
    Severity.WARNING,
    "A claim, volume, StatefulSet, CRD or namespace of the previous release is gone, so Helm deletes it.",
    "keep it, or first release a version that annotates it with `helm.sh/resource-policy: keep`",
    "The previous release had PersistentVolumeClaim/data, and this one has no claim.",
)
RENAMED = Rule(
    "upgrade/renamed",
    Severity.WARNING,
    "A claim, volume, StatefulSet, CRD or namespace has a new name, so it starts empty.",
    "keep the previous name, or describe the migration in the upgrade notes",
    "The previous release had StatefulSet/db, and this one has StatefulSet/db-primary.",
)

_CONSEQUENCES = {
    "PersistentVolumeClaim": "and with it, usually, the volume and its data",
    "PersistentVolume": "and its claim loses the volume",
    "StatefulSet": "and its pods; any claims that they had are left unused",
    "CustomResourceDefinition": "and every object of that kind in the cluster",
    "Namespace": "and everything in it",
}


@check(REMOVED, RENAMED)
def lost_data(release: Release) -> Iterator[Finding]:
    if release.previous is None:
        return
    outcome = outcome_of(release)
    candidates = [new for new, old, _ in outcome.writes if not old and not new.hooks]
    static = {manifest.name for manifest in release.manifests if in_crds_folder(manifest)}
    for old in outcome.removed:
        # A saved manifest may not say that it came from crds/ too.
        was_static = old.name in static and folder_of(old) is None
        if old.kind not in _CONSEQUENCES or old.group not in builtin_groups() or was_static:
            continue
        deletes = f"Helm deletes {old.ref}, {_CONSEQUENCES[old.kind]}"
        if "helm.sh/resource-policy" in old.annotations:
            deletes += " (an upgrade honours only the exact resource-policy `keep`)"
        if new := _successor(old, candidates):
            candidates.remove(new)
            field, was = (
                ("name", old.name) if old.name != new.name else ("namespace", release.namespace_of(old))
            )
            fate = "the old one stays, but the new one starts empty" if is_kept(old) else deletes
            yield RENAMED.finding(new, ("metadata", field), f"its {field} was {was}: {fate}")
        elif not is_kept(old):
            # The old object's file and lines may be gone too.
            yield replace(
                REMOVED.finding(None, None, f"no template renders it any more: {deletes}"), object=old.ref
            )


def _successor(old: Manifest, added: list[Manifest]) -> Manifest | None:
    alike = {new.name: new for new in added if (new.group, new.kind) == (old.group, old.kind)}
    if old.kind == "CustomResourceDefinition":
        alike = {
            name: new for name, new in alike.items() if defined_kind(new.body)[1] == defined_kind(old.body)[1]
        }
    name = old.name if old.name in alike else closest(old.name, alike, 0)
    return alike[name] if name else None
