"""What Helm hands to the templates of a chart and of each enabled subchart."""

import base64
import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from harness.model import Case, ChartSource, FieldPath, Json
from harness.model.paths import dig, dig_list, dig_text
from harness.template.sourcemap.functions.documents import to_yaml
from harness.template.sourcemap.values import (
    ANY_TEXT,
    NIL,
    Piece,
    Site,
    Struct,
    Unknown,
    Value,
    copied,
    joined,
    wrap,
    wrap_values,
)

_CHART_TEXTS = ("name", "version", "appVersion", "description", "home", "icon", "type", "kubeVersion")
_NOT_FILES = ("Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", "templates/")


class Scope(NamedTuple):
    chart: ChartSource
    path: str
    """As Helm names it: `web/charts/db`."""
    context: Value


def scopes_of(
    source: ChartSource, case: Case, values: Json, serves: Callable[[str], bool], keep_nulls: bool
) -> list[Scope]:
    """`values` is what the user passed; `serves` answers `.Capabilities.APIVersions.Has`.

    Helm's versions differ on whether the nulls in a chart's values.yaml reach its templates.
    """
    release = {"Name": case.release_name, "Namespace": case.namespace, "Service": "Helm", "Revision": 1}
    shared = {
        "Release": wrap(release | {"IsInstall": True, "IsUpgrade": False}),
        "Capabilities": _capabilities(case, serves),
    }
    top = wrap_values(values, None, ())
    scopes: list[Scope] = []

    def defaults(chart: ChartSource, keys: FieldPath) -> Value:
        return wrap_values(chart.values if keep_nulls else _without_nulls(chart.values), chart, keys)

    def add(chart: ChartSource, path: str, keys: FieldPath, own: Value) -> Value:
        below = {}
        for name, subchart, dependency in _dependencies(chart):
            inner = _coalesce(_handed_down(own, name), defaults(subchart, (*keys, name)))
            if _enabled(dependency, Value(own.data | {name: inner}), top):
                own.data[name] = inner
                below[name] = add(subchart, f"{path}/charts/{name}", (*keys, name), inner)
        context = {
            "Values": own,
            "Chart": _chart(chart, path),
            "Files": _files(chart),
            "Subcharts": Value(below),
        }
        scopes.append(Scope(chart, path, Value(shared | context)))
        return scopes[-1].context

    add(source, source.name, (), _coalesce(top, defaults(source, ())))
    return scopes


def _without_nulls(values: Json) -> Json:
    kept = ((key, value) for key, value in values.items() if value is not None)
    return {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in kept}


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


def _dependencies(chart: ChartSource) -> Iterator[tuple[str, ChartSource, object]]:
    declared = dig_list(chart.metadata, "dependencies")
    for subchart in chart.subcharts:
        for entry in [entry for entry in declared if dig_text(entry, "name") == subchart.name] or [{}]:
            yield dig_text(entry, "alias") or subchart.name, subchart, entry


def _enabled(dependency: object, values: Value, top: Value) -> bool:
    def switch(value: Value, keys: list[str]) -> object:
        for key in keys:
            value = value.data.get(key, NIL) if isinstance(value.data, dict) else NIL
        return value.data

    for condition in dig_text(dependency, "condition").split(","):
        if isinstance(state := switch(values, condition.strip().split(".")), bool):
            return state
    tags = [switch(top, ["tags", str(tag)]) for tag in dig_list(dependency, "tags")]
    return True in tags or False not in tags


def _chart(chart: ChartSource, path: str) -> Value:
    fields = {key[0].upper() + key[1:]: Value(_text(chart.metadata.get(key))) for key in _CHART_TEXTS}
    fields["Name"] = Value(path.rpartition("/")[2])
    fields["Annotations"] = wrap(dig(chart.metadata, "annotations") or {})
    fields["IsRoot"] = Value("/" not in path)
    return Value(Struct(fields))


def _text(data: object) -> str:
    return data if isinstance(data, str) else "" if data is None else ANY_TEXT


def _capabilities(case: Case, serves: Callable[[str], bool]) -> Value:
    version = case.cluster.version
    parts = {"Version": version.full, "GitVersion": version.full, "Major": "1", "Minor": str(version.minor)}
    fields = {
        "KubeVersion": Value(Struct(wrap(parts).data)),
        "APIVersions": Value(Struct({"Has": Value(lambda api: Value(serves(api)))})),
    }
    return Value(Struct(fields))


def file_text(chart: ChartSource, name: str) -> Value:
    """A file that is no template, line by line."""
    lines = enumerate(re.findall(r".*\n|.+", chart.text(name)), 1)
    return joined([Piece(text, Site(chart, name, line, True, None), None) for line, text in lines])


def _files(chart: ChartSource, names: list[str] | None = None) -> Value:
    held = [name for name in chart.files if not name.startswith(_NOT_FILES)] if names is None else names

    def get(name: str) -> Value:
        return file_text(chart, name) if name in held else Value("")

    def glob(pattern: str) -> Value:
        if "{" in pattern:
            raise Unknown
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
    return Value(Struct(fields, items=dict.fromkeys(held, Value(ANY_TEXT))))
