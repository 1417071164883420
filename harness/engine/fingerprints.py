"""Computes digests of everything that can change a result, for the cache's keys."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import harness
from harness.chart.dependencies import is_complete
from harness.chart.files import files_digest, read_chart_files
from harness.chart.loader import BuiltChart
from harness.chart.values import input_files
from harness.model import Case, Chart, Cluster, HarnessError, Values
from harness.system.files import label, read_bytes
from harness.system.folders import bundled
from harness.system.store import digest

_CRD = re.compile(rb"""(?:^kind|"kind"): *["']?CustomResourceDefinition""", re.MULTILINE)
_LIBRARIES = ("pyyaml-", "lark-", "kubernetes_validate-", "jsonschema-", "google_re2-", "tzdata-")


class ChartFingerprints:
    """Computes each chart's digest once. A digest may be stale, so use it for cache reads only."""

    def __init__(self, build: Callable[[Chart], BuiltChart]) -> None:
        self._build = build
        self._read = cache(self._read_chart)
        self._digests: dict[object, str | None] = {}

    def ships_crds(self, chart: Chart) -> bool:
        return self._read(chart)[1]

    def digest(self, chart: Chart) -> str | None:
        """Return the digest of the chart with its dependencies, or None if they can't be loaded."""
        key = chart.origin or chart.path  # Many releases may download one chart.
        if key not in self._digests:
            self._digests[key] = self._digest(chart)
        return self._digests[key]

    def _digest(self, chart: Chart) -> str | None:
        try:
            return self._read(chart)[0] or self._build(chart).digest
        except HarnessError:
            return None  # Running the case will say why.

    def _read_chart(self, chart: Chart) -> tuple[str | None, bool]:
        """Return the chart's digest, if it lacks no dependency, and whether it holds a CRD."""
        try:
            files = self._build(chart).files if chart.origin else read_chart_files(chart.path)
        except HarnessError:
            return None, False
        crds = any(b"CustomResourceDefinition" in data and _CRD.search(data) for data in files.values())
        return files_digest(files) if not chart.origin and is_complete(files, chart.metadata) else None, crds


@cache
def product_digest() -> str:
    """Return the digest of our code and data, and of the versions of the libraries that decide results."""
    roots = Path(harness.__file__).parent, bundled("policies"), bundled("schemas")
    libraries = {
        name.lower()
        for folder in sys.path
        if folder and Path(folder).is_dir()
        for name in os.listdir(folder)  # noqa: PTH208 - thousands of names
        if name.lower().startswith(_LIBRARIES)
    }
    return digest(sys.version_info[:2], sorted(libraries), *map(_tree_digest, roots))


def _tree_digest(root: Path) -> str:
    parts: list[object] = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            parts += [folder.removeprefix(str(root)), name, read_bytes(Path(folder, name))]
    return digest(*parts)


def paths_digest(paths: Iterable[Path]) -> str:
    def content(path: Path) -> object:
        try:
            return _tree_digest(path) if path.is_dir() else read_bytes(path)
        except HarnessError as error:
            return error.cause

    return digest(*(part for path in paths for part in (label(path), content(path))))


def cluster_digest(cluster: Cluster) -> str:
    """Return the digest of a declared cluster, without the version and APIs that each case adds."""
    texts = (
        part for found in (*cluster.crds, *cluster.objects) for part in (found.file, found.text.encode())
    )
    schemas = [(location.patterns, location.digest) for location in cluster.schema_locations]
    return digest(cluster.name, cluster.features, schemas, len(cluster.crds), *texts)


def case_digest(case: Case) -> str:
    """Return the digest of a case, without its chart's files and its cluster's objects."""
    apart = "chart", "cluster", "values", "alternatives"
    settings = {name: value for name, value in vars(case).items() if name not in apart}
    settings["alternatives"] = [*map(case_digest, case.alternatives)]
    cluster = case.cluster.version, case.cluster.api_versions
    return digest(settings, case.chart.label, cluster, _values_digest(case.values))


def _values_digest(values: Values) -> str:
    inline = tuple(Path(label(file)) if isinstance(file, Path) else file for file in values.files)
    return digest(replace(values, files=inline), paths_digest(input_files(values)))
