"""Digests of what can change a result, for the cache's keys."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import harness
from harness.chart.values import input_files
from harness.model import Case, Cluster, HarnessError, Values
from harness.system.bundled import bundled
from harness.system.files import label, read_bytes
from harness.system.store import digest

_LIBRARIES = ("pyyaml-", "lark-", "kubernetes_validate-", "jsonschema-", "google_re2-", "tzdata-")


@cache
def product_digest() -> str:
    """Our code and data, not just our version, and the libraries that decide verdicts."""
    roots = Path(harness.__file__).parent, bundled("policies"), bundled("schemas")
    libraries = {
        name.lower()
        for folder in sys.path
        if Path(folder).is_dir()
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
    """Without the version and extra APIs, which differ from case to case."""
    texts = (
        part for found in (*cluster.crds, *cluster.objects) for part in (found.file, found.text.encode())
    )
    return digest(cluster.name, cluster.features, len(cluster.crds), *texts)


def case_digest(case: Case) -> str:
    """All of a case but its chart's files and its cluster's objects."""
    settings = {
        name: value for name, value in vars(case).items() if name not in ("chart", "cluster", "values")
    }
    cluster = case.cluster.version, case.cluster.api_versions
    return digest(settings, case.chart.label, cluster, _values_digest(case.values))


def _values_digest(values: Values) -> str:
    return digest(values.overrides, values.arguments, paths_digest(input_files(values)))
