"""Prepares the copy of a chart that suites render."""

import json
from dataclasses import replace

from harness.chart.dependencies import declared_dependencies
from harness.gocompat.semver import satisfies
from harness.helm.actions import with_files
from harness.model import ChartSource, KubeVersion
from harness.model.cluster import NEWEST_MINOR

KUBE_VERSION = KubeVersion(NEWEST_MINOR).full
_ESSENTIAL_FILES = (
    "Chart.yaml",
    "requirements.yaml",
    "values.yaml",
    "values.schema.json",
    "templates/",
    "charts/",
)


def renderable(source: ChartSource) -> ChartSource:
    """Return the chart without what `helm template` refuses and helm-unittest ignores.

    That is a library's type, a `kubeVersion`, and a dependency that is not there. The copy also lacks the
    files of default values, since each test brings its values merged.
    """
    changes = {"type": "application"} if source.metadata.get("type") == "library" else {}
    if not _allows_newest_version(source):
        changes["kubeVersion"] = ""
    if changes:
        source = with_files(source, {"Chart.yaml": json.dumps(source.metadata | changes).encode()})
    return _completed(source)


def _allows_newest_version(source: ChartSource) -> bool:
    try:
        return satisfies(KUBE_VERSION, str(source.metadata.get("kubeVersion") or "*"))
    except ValueError:
        return False


def _completed(source: ChartSource) -> ChartSource:
    subcharts = list(map(_completed, source.subcharts))
    for dependency in declared_dependencies(source.metadata):
        if all(subchart.name != dependency.name for subchart in subcharts):
            metadata = {"apiVersion": "v2", "name": dependency.name, "version": dependency.example_version}
            files = {"Chart.yaml": json.dumps(metadata).encode()}
            subcharts.append(ChartSource(dependency.name, source.label, metadata, {}, files, entry="empty"))
    # A values.yaml that gave no values may be broken, which Helm must see.
    files = {name: data for name, data in source.files.items() if name != "values.yaml" or not source.values}
    return replace(source, files=files, subcharts=tuple(subcharts), unavailable=())


def mentions_files(text: bytes) -> bool:
    return b".Files" in text or b'"Files"' in text


def without_unread_files(source: ChartSource) -> ChartSource:
    """Return the chart with only the files that can change a render, unless something mentions `.Files`."""

    def essential(chart: ChartSource) -> ChartSource:
        files = {name: data for name, data in chart.files.items() if name.startswith(_ESSENTIAL_FILES)}
        return replace(chart, files=files, subcharts=tuple(map(essential, chart.subcharts)))

    slim = essential(source)
    texts = (data for chart in slim.family() for data in chart.files.values())
    return source if any(map(mentions_files, texts)) else slim
