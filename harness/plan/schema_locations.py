"""Finds the JSON Schemas of custom kinds in folders and at URLs that are laid out for kubeconform."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from harness.kube.custom.json_schema import as_crd_schema
from harness.model import HarnessError, Json
from harness.model.cluster import Cluster, SchemaLocation
from harness.system.downloads import download, downloads_folder, is_url, shown_url, today
from harness.system.files import decode, label, read_bytes
from harness.system.store import digest

_FIELD = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}")
_FIELDS = (
    *(".Group", ".ResourceKind", ".ResourceAPIVersion", ".KindSuffix"),
    *(".NormalizedKubernetesVersion", ".StrictSuffix"),
)
# What is tried below a folder, or below a URL that ends in a slash.
_LAYOUTS = (
    "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
    "{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json",
    "{{.ResourceKind}}{{.KindSuffix}}.json",
    "{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
)
_SCHEMA_NAME = re.compile(r".+[-_]v\d+\w*\.json")
_MANIFEST = re.compile(rb'"kind"\s*:\s*"(?:CustomResourceDefinition|\w*List)"\s*[,}](?s:.)*"openAPIV3Schema"')
# A chart chooses these words, and they go into paths and URLs.
_SAFE_KIND = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+/[a-z0-9]+ [a-z0-9-]+", re.ASCII | re.IGNORECASE)


def is_schema_file(file: Path) -> bool:
    return bool(_SCHEMA_NAME.fullmatch(file.name)) and not _MANIFEST.search(read_bytes(file))


def fixed_folder(pattern: str) -> Path:
    """Return the part of a local pattern that lies before its first field."""
    return Path(pattern.partition("{{")[0] + "x").parent


def schema_location(where: str, folder: Path, *, offline: bool) -> SchemaLocation:
    """Return the location for a pattern, or for a folder or URL that ends in a slash."""
    if unknown := [field for field in _FIELD.findall(where) if field not in _FIELDS]:
        raise HarnessError(f"unknown field {unknown[0]!r} in a pattern: choose from {', '.join(_FIELDS)}")
    patterns = (where,) if "{{" in where else tuple(where + layout for layout in _LAYOUTS)
    if is_url(where):
        state = _content(downloads_folder(), "*") if offline else today()
    elif (root := folder / fixed_folder(where)).is_dir():
        state = _content(root, "*.json")
    else:
        raise HarnessError("no such folder", label(root))
    return SchemaLocation(patterns, folder, offline, digest(state))


def _content(folder: Path, glob: str) -> list[str]:
    files = (file for file in sorted(folder.rglob(glob)) if file.is_file())
    return [digest(str(file.relative_to(folder)), read_bytes(file)) for file in files]


def find_schemas(cluster: Cluster, kinds: Sequence[str]) -> tuple[dict[str, Json], list[str]]:
    """Return the schema of each `apiVersion kind` that has one, and notes on what was not looked up."""
    schemas, notes = {}, []
    for kind in filter(_SAFE_KIND.fullmatch, dict.fromkeys(kinds)):
        candidates = (
            (location, name)
            for location in cluster.schema_locations
            for pattern in location.patterns
            for name in _filled(pattern, kind, cluster)
        )
        for location, name in candidates:
            if (schema := _read_schema(name, location)) is None:
                notes.append("Schemas that were never downloaded are not looked up with --offline.")
            elif schema:
                schemas[kind] = schema
                break
    return schemas, notes[:1]


def _filled(pattern: str, kind: str, cluster: Cluster) -> list[str]:
    """Return the names that a pattern gives for a kind, the strict one and that of the version first."""
    group, version, name = re.split("[/ ]", kind.lower())
    of_kind = group, name, version, f"-{group.partition('.')[0]}-{version}"

    def fill(*of_cluster: str) -> str:
        values = dict(zip(_FIELDS, (*of_kind, *of_cluster), strict=True))
        return _FIELD.sub(lambda field: values[field[1]], pattern)

    exact = f"v{cluster.version}.{cluster.version.patch}"
    return [*dict.fromkeys(fill(each, strict) for each in (exact, "master") for strict in ("-strict", ""))]


@lru_cache(maxsize=256)
def _read_schema(name: str, location: SchemaLocation) -> Json | None:
    """Return a schema, empty if there is none. Return None if --offline keeps us from knowing."""
    if is_url(name):
        shown, data = shown_url(name), download(name, offline=location.offline)
    else:
        file = location.folder / name
        shown, data = label(file), read_bytes(file) if file.is_file() else b""
    if not data:
        return None if data is None else {}
    try:
        schema = json.loads(decode(data, shown))
        if not isinstance(schema, dict):
            raise HarnessError("not a JSON Schema: it must be an object", shown)
        return as_crd_schema(schema)
    except json.JSONDecodeError as error:
        raise HarnessError(f"not a JSON Schema: {error.msg}", shown, error.lineno) from None
    except (RecursionError, ValueError):
        raise HarnessError("this schema is nested too deeply, or a number is too long", shown) from None
