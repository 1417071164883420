"""Finds objects that have the same kind, namespace and name."""

from collections.abc import Iterator

from harness.kube.crds import is_crd
from harness.model import Finding, Manifest, Release, Severity, Trait
from harness.rules.index.inventory import Inventory
from harness.rules.rule import Rule, check

DUPLICATE = Rule(
    "ref/duplicate",
    Severity.ERROR,
    "Two objects have the same kind, namespace and name, so the install fails or one replaces the other.",
    "give each its own name; inside `range`, add the item's name",
    "{{- range .Values.targets }}\n---\nkind: Service\nmetadata: {name: {{ $.Release.Name }}}\n{{- end }}",
    traits=(Trait.DUPLICATE,),
)


@check(DUPLICATE)
def duplicates(release: Release) -> Iterator[Finding]:
    inventory = release.derived(Inventory)
    seen: dict[tuple[str, ...], Manifest] = {}
    for manifest in release.manifests:
        if not manifest.name or not manifest.kind:
            continue
        identity = _group(manifest), manifest.kind, inventory.namespace_of(manifest), manifest.name
        # A hook may share its name with an ordinary object, or with a hook of another event.
        earlier = [seen.setdefault((*identity, event), manifest) for event in manifest.hooks or ("",)]
        first = next((other for other in earlier if other is not manifest), None)
        if first is None:
            continue
        # Helm skips a CRD in `crds/` that exists, and deletes a hook before it creates it again.
        tolerated = bool(manifest.hooks) or (is_crd(manifest) and not _all_templates(first, manifest))
        if tolerated and first.body == manifest.body:
            continue
        where = f", here and in {first.file}" if first.file != manifest.file else ""
        message = f"{manifest.ref} is a duplicate: the release has two of that name{where}"
        severity = Severity.WARNING if tolerated else None
        yield DUPLICATE.finding(manifest, ("metadata", "name"), message, severity=severity)


def _group(manifest: Manifest) -> str:
    """Return the object's API group, taking `extensions` and the groups that replaced it as one."""
    return "extensions" if manifest.group in ("apps", "networking.k8s.io") else manifest.group


def _all_templates(*manifests: Manifest) -> bool:
    return all("templates/" in (manifest.file or "") for manifest in manifests)
