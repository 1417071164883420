"""Handles the references in a chart's values.schema.json that Helm would download."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from harness.chart.tree import chart_tree
from harness.helm.actions import with_files
from harness.model import ChartSource, Json
from harness.model.paths import dig, dig_text
from harness.model.render import FailureKind, RenderFailure

SCHEMA_FILE = "values.schema.json"
SCHEMA_ERROR = "values don't meet the specifications of the schema"
_FAILED_DOWNLOAD = re.compile(
    r'^(\S+):\n((?:failing loading|Get) "https?://.*|Could not read schema from.*)', re.M
)
_BASE = f"file:///{SCHEMA_FILE}"
_BUILT_IN = re.compile(r"https?://json-schema\.org/(schema|draft-0[467]/schema|draft/20(19-09|20-12)/.*)")
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef", "$schema")
_BY_NAME = ("properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas")
_DATA = ("const", "default", "enum", "examples")
# A schema that accepts more makes these refuse more.
_INVERTING = ("not", "if", "oneOf", "contains")


class FailedDownload(Exception):
    """Helm could not fetch what a schema refers to. The arguments are the chart's name and Helm's words."""

    def failure(self, source: ChartSource) -> RenderFailure:
        """Describe this as the failure of a render of `source`."""
        name, cause = self.args
        return RenderFailure(
            FailureKind.MISSING_DEPENDENCY,
            f"Helm could not fetch a part of the values' schema: {cause}",
            schema_file(source, name),
            hint="correct the URL, or copy that part into the schema; --offline checks the rest without it",
        )


def schema_file(source: ChartSource, name: str) -> str:
    """Return the path that reports print for the schema of the chart or subchart that Helm calls `name`."""
    charts = (node.source for node in chart_tree(source).walk() if node.name == name)
    return next(charts, source).label_of(SCHEMA_FILE)


def raise_failed_download(error: str) -> None:
    """Raise FailedDownload if that is the cause of Helm's error, which blames the values."""
    if error.startswith(SCHEMA_ERROR) and (failed := _FAILED_DOWNLOAD.search(error)):
        raise FailedDownload(*failed.groups())


def without_downloads(source: ChartSource) -> tuple[ChartSource, list[tuple[str, str]]]:
    """Return a copy whose schemas need no network, and the file and URL of each reference that it lacks.

    The copy accepts all values that the original does. With no such reference, it is the chart itself.
    """
    parts = [without_downloads(subchart) for subchart in source.subcharts]
    removed = [reference for _, references in parts for reference in references]
    if removed:
        source = replace(source, subcharts=tuple(subchart for subchart, _ in parts))
    try:
        schema = json.loads(source.text(SCHEMA_FILE))
        urls = _remove_downloads(schema, _BASE, {_BASE})
    except (ValueError, RecursionError):
        return source, removed  # There is none, or Helm will say what is wrong with it.
    if urls:
        source = with_files(source, {SCHEMA_FILE: json.dumps(schema).encode()})
    return source, removed + [(source.label_of(SCHEMA_FILE), url) for url in urls]


def _remove_downloads(schema: Any, base: str, seen: set[str]) -> list[str]:
    """Change the schema in place, and return the URLs that it no longer refers to."""
    draft = dig_text(schema, "$schema")
    nodes = list(_subschemas(schema, base, "id" if "draft-04" in draft else "$id"))
    embedded = {base for _, base in nodes}
    remote = [
        (node, keyword, url)
        for node, base in nodes
        for keyword in _REFERENCES
        if isinstance(node.get(keyword), str)
        and (url := urldefrag(urljoin(base, node[keyword])).url) not in embedded
        and _needs_network(url, seen)
    ]
    unknown = {id(node) for node, keyword, _ in remote if keyword != "$schema"}
    for node, _ in nodes if unknown else ():
        for keyword in _INVERTING:
            if keyword in node and _reaches(node[keyword], unknown, schema, set()):
                dropped = node.pop(keyword)
                if keyword == "oneOf":
                    node.setdefault("anyOf", dropped)
        for keyword in ("unevaluatedProperties", "unevaluatedItems"):
            if keyword in node and _reaches(node, unknown, schema, set()):
                del node[keyword]
    for node, keyword, _ in remote:
        # Up to draft 7, the keywords beside a reference are ignored, so they must not start to count.
        ignores_siblings = keyword == "$ref" and "draft-0" in draft
        for key in set(node) - {"$schema", "definitions"} if ignores_siblings else [keyword]:
            node.pop(key, None)
    return sorted({url for _, _, url in remote})


def _subschemas(schema: Any, base: str = _BASE, id_keyword: str = "$id") -> Iterator[tuple[Json, str]]:
    """Yield a schema and those inside it, each with the URL that its references are relative to."""
    if isinstance(schema, list):
        for item in schema:
            yield from _subschemas(item, base, id_keyword)
    elif isinstance(schema, dict):
        if isinstance(own := schema.get(id_keyword), str):
            base = urldefrag(urljoin(base, own)).url
        yield schema, base
        for keyword, value in schema.items():
            if keyword not in _DATA:
                is_by_name = keyword in _BY_NAME and isinstance(value, dict)
                yield from _subschemas(list(value.values()) if is_by_name else value, base, id_keyword)


def _needs_network(url: str, seen: set[str]) -> bool:
    """Tell whether Helm goes to the network for this URL, or for one in the local file that it names."""
    scheme, _, path, *_ = urlsplit(url)
    if scheme != "file":
        return scheme in ("http", "https") and not _BUILT_IN.fullmatch(url)
    file = Path(unquote(path))
    try:
        if url in seen or not file.is_file():
            return False
        return bool(_remove_downloads(json.loads(file.read_bytes()), url, seen | {url}))
    except (OSError, ValueError):
        return False


def _reaches(schema: Any, unknown: set[int], root: Json, followed: set[str]) -> bool:
    """Tell whether a schema may depend on one of the `unknown` ones, also through local references."""
    for node, _ in _subschemas(schema):
        reference = node.get("$ref", node.get("$dynamicRef"))
        if id(node) in unknown:
            return True
        if isinstance(reference, str) and reference not in followed:
            followed.add(reference)
            target = dig(root, *unquote(reference).split("/")[1:]) if reference.startswith("#/") else None
            if target is None or _reaches(target, unknown, root, followed):
                return True
    return False
