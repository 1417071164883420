"""Indexes the objects that a reference may point at."""

from collections import defaultdict
from functools import cache, cached_property

from harness.kube.catalog import history
from harness.kube.pods import custom_pod_of
from harness.model import Manifest, Release
from harness.model.paths import leaves, select
from harness.rules.index import known
from harness.rules.names import MAX_CANDIDATES


@cache
def _cluster_scoped() -> frozenset[tuple[str, str]]:
    built_in = {(row.resource.group, row.resource.kind) for row in history() if not row.resource.namespaced}
    return frozenset((*built_in, *((group, "ClusterIssuer") for group in known.HOME_GROUPS["ClusterIssuer"])))


def kind_of(manifest: Manifest) -> str:
    """Return the kind, qualified by its group if it only shares the name of a well-known one."""
    groups = known.HOME_GROUPS.get(manifest.kind)
    return (
        manifest.kind if groups is None or manifest.group in groups else f"{manifest.kind}.{manifest.group}"
    )


def is_test(manifest: Manifest) -> bool:
    return bool(manifest.hooks) and all(event.startswith("test") for event in manifest.hooks)


class Inventory:
    """Indexes the release's objects and the cluster's declared ones. Cluster scope is the empty namespace."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self._by_identity: dict[tuple[str, str, str], Manifest] = {}
        self._by_name: dict[str, list[Manifest]] = defaultdict(list)
        self._by_kind: dict[str, list[Manifest]] = defaultdict(list)
        self._by_place: dict[tuple[str, str], list[Manifest]] = defaultdict(list)
        self.declared = frozenset(release.cluster.objects)
        for manifest in (*release.cluster.objects, *release.manifests):
            self._by_identity[kind_of(manifest), self.namespace_of(manifest), manifest.name] = manifest
        for manifest in release.manifests:
            self._by_name[manifest.name].append(manifest)
            self._by_kind[kind_of(manifest)].append(manifest)
            self._by_place[kind_of(manifest), self.namespace_of(manifest)].append(manifest)

    def namespace_of(self, manifest: Manifest) -> str:
        everywhere = (manifest.group, manifest.kind) in _cluster_scoped()
        return "" if everywhere else self._release.namespace_of(manifest)

    def find(self, kind: str, namespace: str, name: str) -> Manifest | None:
        return self._by_identity.get((kind, namespace, name))

    def rendered(self, *kinds: str) -> list[Manifest]:
        return [manifest for kind in kinds for manifest in self._by_kind.get(kind, ())]

    def named(self, name: str) -> list[Manifest]:
        """Return the first rendered objects of that name, of any kind and namespace."""
        return self._by_name.get(name, [])[:MAX_CANDIDATES]

    def neighbours(self, kind: str, namespace: str) -> list[Manifest]:
        """Return the first rendered objects of that kind and namespace."""
        return self._by_place.get((kind, namespace), [])[:MAX_CANDIDATES]

    def provided(self, kind: str, namespace: str, name: str) -> bool:
        """Tell whether Kubernetes, or an operator acting on an object of the release, supplies the object."""
        if kind == "ClusterRole":
            return name in known.CLUSTER_ROLES or name.startswith(known.PLATFORM_ROLE_PREFIXES)
        if kind == "PersistentVolumeClaim" and name.rpartition("-")[2].isdigit():
            name = name.rpartition("-")[0] + "-N"
        return (
            (kind, name) in known.IN_EVERY_NAMESPACE
            or known.IN_ONE_NAMESPACE.get((kind, name)) == namespace
            or (namespace == "kube-system" and (kind, name) in known.USUALLY_IN_KUBE_SYSTEM)
            or any(
                creator.kind == "Bundle" or self.namespace_of(creator) == namespace
                for creator in self.creators.get((kind, name), ())
            )
        )

    @cached_property
    def creators(self) -> dict[tuple[str, str], list[Manifest]]:
        """Return the objects that make a controller create another one, by the kind and name of that one."""
        creators: dict[tuple[str, str], list[Manifest]] = defaultdict(list)
        for creator in self._by_identity.values():
            for kind, field in known.CREATED_FROM_FIELD.get(creator.kind, ()):
                for _, name in select(creator.body, *field):
                    creators[kind, str(name)].append(creator)
            if creator.kind in known.SERVICES_OF_OPERATORS:
                creators["Service", known.SERVICES_OF_OPERATORS[creator.kind]].append(creator)
            if not known.CERTIFICATE_REQUESTS.isdisjoint(creator.annotations):
                for field in known.TLS_SECRET_FIELDS:
                    for _, name in select(creator.body, *field):
                        creators["Secret", str(name)].append(creator)
            if creator.kind == "StatefulSet":
                for _, claim in select(creator.body, "spec", "volumeClaimTemplates", "*", "metadata", "name"):
                    creators["PersistentVolumeClaim", f"{claim}-{creator.name}-N"].append(creator)
        return creators

    @cached_property
    def operator_crs(self) -> list[Manifest]:
        """Return the custom resources for which an operator may create objects that we can't predict."""
        return [
            manifest
            for manifest in self._release.manifests
            if "." in manifest.group
            and manifest.group not in known.PASSIVE_GROUPS
            and manifest.kind not in known.PASSIVE_KINDS
            and not custom_pod_of(manifest)
            and (not manifest.group.endswith(".k8s.io") or manifest.kind == "Gateway")
        ]

    @cached_property
    def operator_strings(self) -> frozenset[str]:
        """Return every string in `operator_crs`, which includes the names of what they use or ask for."""
        values = (value for manifest in self.operator_crs for _, value in leaves(manifest.body.get("spec")))
        return frozenset(value for value in values if isinstance(value, str))

    @cached_property
    def operator_names(self) -> frozenset[str]:
        return frozenset(manifest.name for manifest in self.operator_crs)
