"""Reads the clusters that harness.yaml declares, with their CRDs from wherever those are kept."""

import re
from dataclasses import replace
from pathlib import Path

from harness.chart.discovery import is_chart, load_chart
from harness.chart.references import parse_reference, remote_chart
from harness.kube.crds import CRD_KIND
from harness.kube.manifests import Parsed, parse_manifests
from harness.model import Chart, Cluster, HarnessError, Json, KubeVersion, RenderRequest, Values
from harness.model.cluster import NEWEST_MINOR
from harness.model.paths import dig_list, dig_map
from harness.plan.cases import newest_version
from harness.plan.config import Config, existing_paths
from harness.plan.manifest_files import manifest_files, read_files, read_valid_manifests, valid_manifests
from harness.plan.schema_locations import fixed_folder, is_schema_file, schema_location
from harness.plan.selection import Selection
from harness.plan.settings import read_settings
from harness.plan.sources.release import PlanningTools
from harness.system.downloads import download, is_url, shown_url
from harness.system.files import absolute, decode, label

_CHART_URL = re.compile(r"oci://|https?://[^?]*\.(?:tgz|tar\.gz)(?:\?|$)")


def declared_clusters(
    config: Config, selection: Selection, tools: PlanningTools | None
) -> dict[str, Cluster]:
    """Return the clusters by name, where "" is that of a case that names none. Cases set the version.

    Without `tools`, they lack the CRDs that come from charts.
    """

    def with_entry(cluster: Cluster, entry: str | Json, folder: Path, values: Values) -> Cluster:
        if isinstance(entry, str) and not _CHART_URL.match(entry):
            return _with_crds(cluster, entry, folder, offline=selection.offline)
        chart = _chart_of({"chart": entry} if isinstance(entry, str) else entry, folder)
        return _with_chart_crds(cluster, chart, values, tools) if tools else cluster

    def with_listed_crds(cluster: Cluster, *key: str) -> Cluster:
        for index, entry in enumerate(dig_list(config.document.data, *key)):
            values = read_settings(config, config.folder, (*key, index)).values
            try:
                cluster = with_entry(cluster, entry, config.folder, values)
            except HarnessError as error:
                if error.line:
                    raise
                cause = f"{error.cause}: {error.file}" if error.file else error.cause
                raise config.document.error(cause, *key, index) from None
        return cluster

    clusters = {"": with_listed_crds(Cluster(KubeVersion(NEWEST_MINOR)), "crds")}
    for given in selection.crds:
        clusters[""] = with_entry(clusters[""], given, selection.working_folder, Values())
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
    entries = (*dig_list(data, "crds"), *own)
    names = (
        text
        for entry in entries
        for text in ([entry] if isinstance(entry, str) else [entry["chart"], *entry.get("values", ())])
    )
    local = (fixed_folder(text) if "{{" in text else text for text in names if "://" not in text)
    return [absolute(config.folder / path) for path in local]


def _chart_of(entry: Json, folder: Path) -> Chart:
    text = entry["chart"]
    if "://" in text or "repo" in entry:
        origin = parse_reference(text, entry.get("repo", ""), entry.get("version", ""))
        return remote_chart(origin, folder / "crds", origin.name)
    if not is_chart(folder / text):
        raise HarnessError(f"there is no chart at {text}; for one in a repository, add `repo`")
    return load_chart(folder / text)


def _with_chart_crds(cluster: Cluster, chart: Chart, values: Values, tools: PlanningTools) -> Cluster:
    """Return the cluster with the CRDs that a chart installs, from its crds/ and from its templates."""
    chart = tools.with_metadata(chart) if chart.origin else chart
    rendered = tools.render(RenderRequest(chart=chart, cluster=Cluster(newest_version(chart)), values=values))
    if rendered.failure:
        raise HarnessError(f"cannot get the CRDs of the chart {chart.name}: {rendered.failure.message}")
    parts = [parse_manifests(out.text, out.file) for out in rendered.outputs if CRD_KIND in out.text]
    if not (crds := [manifest for manifest in Parsed.joined(parts).manifests if manifest.kind == CRD_KIND]):
        raise HarnessError(f"the chart {chart.name} installs no CRD; if a value switches them on, add `set`")
    return replace(cluster, crds=(*cluster.crds, *crds))


def _with_crds(cluster: Cluster, entry: str, folder: Path, *, offline: bool) -> Cluster:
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
