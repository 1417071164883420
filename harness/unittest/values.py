"""Builds a test's values from its files and its `set`, and merges them with the chart's."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.chart.dependencies import declared_dependencies
from harness.chart.set_values import assign
from harness.chart.tree import ChartNode, chart_tree, final_values
from harness.gocompat import yaml_v3
from harness.gocompat.yaml import YamlError
from harness.gocompat.yaml_v3_writer import scalar_text
from harness.model import ChartSource, HarnessError, Json
from harness.model.paths import dig, dig_map, merged
from harness.system.files import label, read_text

_KEY = r"(?:\[([^\[\],{}=]*)\]|([^.\[\],{}=]+))((?:\[[0-9]{1,4}\])*)"


def as_json(value: Any) -> Any:
    """Return YAML data with its keys, its dates and the numbers that JSON lacks as strings."""
    if isinstance(value, dict):
        return {scalar_text(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    is_foreign = isinstance(value, yaml_v3.Timestamp) or (
        isinstance(value, float) and not math.isfinite(value)
    )
    return scalar_text(value) if is_foreign else value


def read_values_file(path: Path) -> Json:
    """Return the values in a file, or raise HarnessError."""
    try:
        values = as_json(yaml_v3.load(read_text(path)))
    except YamlError as error:
        raise HarnessError(f"not valid YAML: {error.cause}", label(path), error.line) from None
    if not isinstance(values, dict | None):
        raise HarnessError("values must be a map of keys to values", label(path), 1)
    return values or {}


def set_value(key: str, value: Any) -> Json:
    """Return the values that one entry of `set` stands for, or raise ValueError."""
    if not re.fullmatch(rf"{_KEY}(?:\.{_KEY})*", key):
        raise ValueError(
            f"{key!r} is no key for `set`: write it like a.b[0].c, or a.[b.c] for a key with dots"
        )
    nested = as_json(value)
    for bracketed, plain, indices in reversed(re.findall(_KEY, key)):
        for index in reversed(re.findall(r"[0-9]+", indices)):
            nested = [None] * int(index) + [nested]
        nested = {bracketed or plain: nested}
    values: Json = nested
    return values


def scoped(values: Json, scope: Sequence[str]) -> Json:
    """Return a subchart's values as its top chart takes them."""
    for name in reversed(scope):
        values = {name: values} | {key: values[key] for key in values.keys() & {"global"}}
    return values


def switches(source: ChartSource, values: Json) -> Json:
    """Return the values, given or default, that switch a subchart on or off."""
    tree = chart_tree(source)
    final = final_values(tree, values) if tree.children else {}
    found: Json = {}
    for node in tree.walk():
        for dependency in declared_dependencies(node.source.metadata):
            for path in (*dependency.condition_paths(node.scope), *dependency.tag_paths):
                if isinstance(state := dig(final, *path), bool):
                    found = assign(found, path, state)
    return found


def template_values(tree: ChartNode, given: Json) -> Json:
    """Return `.Values` as Helm 3.19 merges them, like helm-unittest 1.0. The tree must be `with_imports`.

    Suites depend on what happens to nulls, and later versions of Helm have changed that twice.
    """
    defaults, subcharts = tree.source.values, {child.name for child in tree.children}
    values = _overlaid(defaults, given)
    for key in subcharts.intersection(given):
        if isinstance(given[key], dict):
            values[key] = merged(dig_map(defaults, key), given[key])  # Its nulls are for the subchart.
    for child in tree.children:
        if isinstance(below := values.get(child.name, {}), dict):
            shared = merged(dig_map(below, "global"), dig_map(values, "global"))
            values[child.name] = template_values(child, below | {"global": shared})
    return values


def _overlaid(defaults: Json, given: Json) -> Json:
    """Merge two maps. A null removes a default, and stays where it has none to remove."""
    values = defaults | given
    for key in defaults.keys() & given.keys():
        if given[key] is None:
            del values[key]
        elif isinstance(given[key], dict) and isinstance(defaults[key], dict):
            values[key] = _overlaid(defaults[key], given[key])
    return values
