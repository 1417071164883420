"""Serves a test's `kubernetesProvider` to `lookup`."""

from collections.abc import Iterator
from functools import cached_property

from harness.helm.target import TargetCluster
from harness.kube.catalog import Resource, named_resource
from harness.model import Cluster, Json, KubeVersion, Manifest
from harness.model.cluster import NEWEST_MINOR
from harness.unittest.suite import Provider


def provided_cluster(provider: Provider, api_versions: tuple[str, ...]) -> TargetCluster:
    """Return a cluster that lists only these API versions, and has only the provider's objects."""
    objects = tuple(map(Manifest, provider.objects))
    cluster = Cluster(KubeVersion(NEWEST_MINOR), api_versions=api_versions, objects=objects)
    kinds = (named_resource(*entry) for entry in provider.namespaced.items())
    return _ProvidedCluster(cluster, "", tuple(kinds), list_metadata=("continue", "resourceVersion"))


class _Resources(dict[str, dict[str, Resource]]):
    """Answers for every API version, listed or not, so that `lookup` finds nothing where it would fail."""

    def __init__(self, listed: dict[str, dict[str, Resource]], scheme: tuple[Resource, ...]) -> None:
        super().__init__(listed)
        self._scheme = scheme

    def __contains__(self, _: object) -> bool:
        return True

    def __getitem__(self, api_version: str) -> dict[str, Resource]:
        return self.get(api_version, {}) | {r.kind: r for r in self._scheme if r.api_version == api_version}


class _ProvidedCluster(TargetCluster):
    @cached_property
    def resources(self) -> dict[str, dict[str, Resource]]:
        return _Resources(super().resources, self.chart_crds)

    def _resources(self) -> Iterator[Resource]:
        return map(named_resource, self.cluster.api_versions)

    def find(self, resource: Resource, namespace: str | None) -> Iterator[Json]:
        for each in self.objects:
            if (each.api_version, each.kind) == (resource.api_version, resource.kind) and namespace in (
                None,
                each.namespace,
            ):
                yield each.body
