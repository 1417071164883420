"""Reads the clusters that harness.yaml declares."""

from pathlib import Path

from harness.model import Cluster, KubeVersion
from harness.model.cluster import NEWEST_MINOR
from harness.model.paths import dig_list, dig_map
from harness.plan.config import Config, existing_paths
from harness.plan.manifest_files import read_crds, read_valid_manifests


def cluster_paths(config: Config, name: str, key: str) -> tuple[Path, ...]:
    return existing_paths(config.folder, config.document, "clusters", name, key)


def declared_clusters(config: Config) -> dict[str, Cluster]:
    """Return the declared clusters by name. Each case replaces their version with its own."""
    return {
        name: Cluster(
            KubeVersion(NEWEST_MINOR),
            name,
            features=tuple(dig_list(entry, "features")),
            api_versions=tuple(dig_list(entry, "api-versions")),
            crds=tuple(crd for path in cluster_paths(config, name, "crds") for crd in read_crds(path)),
            objects=read_valid_manifests(cluster_paths(config, name, "objects")),
        )
        for name, entry in dig_map(config.document.data, "clusters").items()
    }
