"""Reads the clusters that harness.yaml declares, with their CRDs from wherever those are kept."""

from dataclasses import replace
from pathlib import Path

from harness.kube.crds import CRD_KIND
from harness.kube.manifests import Parsed, parse_manifests
from harness.model import Cluster, HarnessError, KubeVersion
from harness.model.cluster import NEWEST_MINOR
from harness.model.paths import dig_list, dig_map
from harness.plan.config import Config, existing_paths
from harness.plan.manifest_files import manifest_files, read_files, read_valid_manifests, valid_manifests
from harness.plan.schema_locations import fixed_folder, is_schema_file, schema_location
from harness.system.downloads import download, is_url, shown_url
from harness.system.files import absolute, decode, label


def declared_clusters(config: Config, *, offline: bool) -> dict[str, Cluster]:
    """Return the clusters by name, where "" is that of a case that names none. Cases set the version."""

    def with_listed_crds(cluster: Cluster, *key: str) -> Cluster:
        for index, entry in enumerate(dig_list(config.document.data, *key)):
            try:
                cluster = with_crds(cluster, entry, config.folder, offline=offline)
            except HarnessError as error:
                if error.line:
                    raise
                cause = f"{error.cause}: {error.file}" if error.file else error.cause
                raise config.document.error(cause, *key, index) from None
        return cluster

    clusters = {"": with_listed_crds(Cluster(KubeVersion(NEWEST_MINOR)), "crds")}
    for name, entry in dig_map(config.document.data, "clusters").items():
        objects = existing_paths(config.folder, config.document, "clusters", name, "objects")
        clusters[name] = replace(
            with_listed_crds(clusters[""], "clusters", name, "crds"),
            name=name,
            features=tuple(dig_list(entry, "features")),
            api_versions=tuple(dig_list(entry, "api-versions")),
            objects=read_valid_manifests(objects),
        )
    return clusters


def cluster_paths(config: Config, name: str) -> list[Path]:
    """Return the local files and folders that a cluster is read from."""
    data = config.document.data
    own = (entry for key in ("crds", "objects") for entry in dig_list(data, "clusters", name, key))
    return [
        absolute(config.folder / (fixed_folder(entry) if "{{" in entry else entry))
        for entry in (*dig_list(data, "crds"), *own)
        if "://" not in entry
    ]


def with_crds(cluster: Cluster, entry: str, folder: Path, *, offline: bool) -> Cluster:
    """Return the cluster with the CRDs or schemas of one file, folder, URL or pattern."""

    def with_schemas(where: str) -> Cluster:
        location = schema_location(where, folder, offline=offline)
        return replace(cluster, schema_locations=(*cluster.schema_locations, location))

    if "{{" in entry or (is_url(entry) and entry.endswith("/")):
        return with_schemas(entry)
    if is_url(entry):
        return _with_parsed(cluster, _downloaded(entry, offline), shown_url(entry))
    path = absolute(folder / entry)
    files = manifest_files(path)
    others = [file for file in files if not is_schema_file(file)]
    if others == files or not path.is_dir():
        return _with_parsed(cluster, read_files(files), label(path))
    crds = (manifest for manifest in read_files(others).manifests if manifest.kind == CRD_KIND)
    return replace(with_schemas(f"{entry}/"), crds=(*cluster.crds, *crds))


def _downloaded(url: str, offline: bool) -> Parsed:
    if not (data := download(url, offline=offline)):
        cause = "it is not cached, and --offline is set" if data is None else "the server has no such file"
        raise HarnessError(f"cannot download {shown_url(url)}: {cause}")
    return parse_manifests(decode(data, shown_url(url)), shown_url(url))


def _with_parsed(cluster: Cluster, parsed: Parsed, origin: str) -> Cluster:
    if not (crds := [manifest for manifest in valid_manifests(parsed) if manifest.kind == CRD_KIND]):
        raise HarnessError("holds no CustomResourceDefinition", origin)
    return replace(cluster, crds=(*cluster.crds, *crds))
