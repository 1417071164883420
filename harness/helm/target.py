"""Models the cluster that Helm renders for: its version, its APIs and its objects."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from harness.kube.catalog import Resource, named_resource, served
from harness.kube.crds import crd_resources, is_crd
from harness.model import Cluster, Json, Manifest
from harness.model.render import Lookup


@dataclass(frozen=True, eq=False)
class TargetCluster:
    cluster: Cluster
    namespace: str
    chart_crds: tuple[Resource, ...] = ()
    """These resources come from the chart's `crds/`, which Helm installs before it renders."""
    stored: tuple[Manifest, ...] = ()
    """These objects belong to the release that is upgraded. Only its CRDs add served kinds."""
    shows_objects: bool = True
    """If this is false, `lookup` finds nothing."""
    lookups: list[Lookup] = field(default_factory=list)
    """This records the `lookup` calls that Helm has made so far."""
    paths: list[str] = field(default_factory=list)
    """This records the paths that Helm has asked for so far, beyond the version and the list of groups."""
    list_metadata: tuple[str, ...] = ()
    """The `metadata` of a list has these keys, each with an empty value."""

    @cached_property
    def resources(self) -> dict[str, dict[str, Resource]]:
        """Return the served resources by `group/version`, then by kind."""
        found: dict[str, dict[str, Resource]] = {}
        for resource in (*served(self.cluster.minor), *self.added_resources):
            kinds = found.setdefault(resource.api_version, {})
            if resource.kind:
                kinds.setdefault(resource.kind, resource)
        return found

    @cached_property
    def added_resources(self) -> tuple[Resource, ...]:
        """Return what the cluster serves beyond the built-in resources of its version."""
        declared = (*self.cluster.crds, *self.cluster.objects)
        names = (*self.cluster.api_versions, *(f"{m.api_version}/{m.kind}" for m in declared))
        defined = (resource for crd in filter(is_crd, self.objects) for resource in crd_resources(crd.body))
        return *defined, *self.chart_crds, *map(named_resource, names)

    @property
    def objects(self) -> tuple[Manifest, ...]:
        return (*self.stored, *self.cluster.crds, *self.cluster.objects)

    def has(self, name: str) -> bool:
        """Return the answer to `.Capabilities.APIVersions.Has`."""
        api_version, _, kind = name.rpartition("/")
        return name in self.resources or kind in self.resources.get(api_version, ())

    def find(self, resource: Resource, namespace: str | None) -> Iterator[Json]:
        """Yield the objects of a resource, in one namespace or in all."""
        for manifest in self.objects if self.shows_objects else ():
            home = (manifest.namespace or self.namespace) if resource.namespaced else None
            if (manifest.group, manifest.kind) == (resource.group, resource.kind) and namespace in (
                None,
                home,
            ):
                yield _as_stored(self._read_back(manifest), resource, home)

    def _read_back(self, manifest: Manifest) -> Manifest:
        from harness.kube.stored import as_read_back

        return Manifest(as_read_back(manifest, self.cluster.minor)) if manifest in self.stored else manifest


def _as_stored(manifest: Manifest, resource: Resource, namespace: str | None) -> Json:
    import base64

    body: Json = manifest.body | {"apiVersion": resource.api_version}
    if namespace and isinstance(body.get("metadata"), dict):
        body["metadata"] = body["metadata"] | {"namespace": namespace}
    if (manifest.api_version, manifest.kind) == ("v1", "Secret") and isinstance(body.get("stringData"), dict):
        plain = body.pop("stringData")
        encoded = {key: base64.b64encode(str(value).encode()).decode() for key, value in plain.items()}
        body["data"] = (body["data"] if isinstance(body.get("data"), dict) else {}) | encoded
    return body
