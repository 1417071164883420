"""Builds `.Values`, `.Release`, `.Chart`, `.Files` and `.Capabilities` for the interpreter."""

import base64
import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from harness.chart.tree import ChartNode, enabled_tree, without_null_keys
from harness.helm.revisions import Revision
from harness.model import Case, ChartSource, Json
from harness.model.paths import dig
from harness.template.sourcemap.functions.serialization import to_yaml
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    NIL,
    HelmObject,
    Piece,
    SourceSite,
    Undecidable,
    Value,
    copied,
    joined,
    wrap,
    wrap_values,
)

_CHART_TEXTS = ("name", "version", "appVersion", "description", "home", "icon", "type", "kubeVersion")
_NOT_FILES = ("Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", "templates/")


class ChartContext(NamedTuple):
    chart: ChartSource
    path: str
    """Helm puts this before the names of the chart's templates: `web/charts/db`."""
    root: Value


def chart_contexts(
    source: ChartSource, case: Case, values: Json, serves: Callable[[str], bool], keep_nulls: bool
) -> list[ChartContext]:
    """Return the root context of the chart and of each enabled subchart, given the user's `values`.

    `serves` answers `.Capabilities.APIVersions.Has`. Helm's versions differ on `keep_nulls`: whether
    the nulls in a chart's values.yaml reach its templates.
    """
    release = {"Name": case.release_name, "Namespace": case.namespace, "Service": "Helm"}
    shared = {
        "Release": wrap(release | Revision.of(case).fields),
        "Capabilities": _capabilities(case, serves),
    }
    contexts: list[ChartContext] = []

    def add(node: ChartNode, given: Value) -> Value:
        chart, path = node.source, node.path
        defaults = chart.values if keep_nulls else without_null_keys(chart.values)
        own = _coalesce(given, wrap_values(defaults, chart, node.scope))
        below = {child.name: add(child, _handed_down(own, child.name)) for child in node.children}
        own.data.update((name, context.data["Values"]) for name, context in below.items())
        context = {
            "Values": own,
            "Chart": _chart(chart, path, case.chart_version),
            "Files": _files(chart),
            "Subcharts": Value(below),
        }
        contexts.append(ChartContext(chart, path, Value(shared | context)))
        return contexts[-1].root

    add(enabled_tree(source, values), wrap_values(values, None, ()))
    return contexts


def _coalesce(given: Value, defaults: Value) -> Value:
    """Fill `given` in from `defaults`; a null removes the default."""
    for key, default in defaults.data.items():
        value = given.data.get(key)
        if value is None:
            given.data[key] = default
        elif value.data is None:
            del given.data[key]
        elif isinstance(value.data, dict) and isinstance(default.data, dict):
            given.data[key] = _coalesce(value, default) if value.data else default
    return given


def _handed_down(parent: Value, name: str) -> Value:
    own = _map_at(parent, name)
    own.data["global"] = _coalesce(_map_at(parent, "global"), _map_at(own, "global"))
    return own


def _map_at(values: Value, key: str) -> Value:
    found = values.data.get(key, NIL)
    return copied(found) if isinstance(found.data, dict) else Value({})


def _chart(chart: ChartSource, path: str, root_version: str | None) -> Value:
    fields = {key[0].upper() + key[1:]: Value(_text(chart.metadata.get(key))) for key in _CHART_TEXTS}
    fields["Name"] = Value(path.rpartition("/")[2])
    fields["Annotations"] = wrap(dig(chart.metadata, "annotations") or {})
    fields["IsRoot"] = Value("/" not in path)
    if root_version and "/" not in path:
        fields["Version"] = Value(root_version)
    return Value(HelmObject(fields))


def _text(data: object) -> str:
    return data if isinstance(data, str) else "" if data is None else ANY_TEXT


def _capabilities(case: Case, serves: Callable[[str], bool]) -> Value:
    version = case.cluster.version
    parts = {"Version": version.full, "GitVersion": version.full, "Major": "1", "Minor": str(version.minor)}
    fields = {
        "KubeVersion": Value(HelmObject(wrap(parts).data)),
        "APIVersions": Value(HelmObject({"Has": Value(lambda api: Value(serves(api)))})),
    }
    return Value(HelmObject(fields))


def file_text(chart: ChartSource, name: str) -> Value:
    """Return the text of a file that is no template, with one piece for each line."""
    lines = enumerate(re.findall(r".*\n|.+", chart.text(name)), 1)
    return joined([Piece(text, SourceSite(chart, name, line, True, None), None) for line, text in lines])


def _files(chart: ChartSource, names: list[str] | None = None) -> Value:
    held = [name for name in chart.files if not name.startswith(_NOT_FILES)] if names is None else names

    def get(name: str) -> Value:
        return file_text(chart, name) if name in held else Value("")

    def glob(pattern: str) -> Value:
        if "{" in pattern:
            raise Undecidable
        deep = "**" in pattern
        matching = (name for name in held if fnmatchcase(name, pattern))
        return _files(chart, [name for name in matching if deep or name.count("/") == pattern.count("/")])

    def as_map(write: Callable[[str], str]) -> Value:
        return to_yaml(wrap({posixpath.basename(name): write(name) for name in held}))

    methods: dict[str, Callable[..., Value]] = {
        "Get": get,
        "Glob": glob,
        "Lines": lambda name: wrap(get(name).data.splitlines()),
        "AsConfig": lambda: as_map(chart.text),
        "AsSecrets": lambda: as_map(lambda name: base64.b64encode(chart.files[name]).decode()),
    }
    fields = {name: Value(method) for name, method in methods.items()}
    return Value(HelmObject(fields, items=dict.fromkeys(held, Value(ANY_TEXT))))
