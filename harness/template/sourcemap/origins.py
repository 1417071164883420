"""Finds the values file and the line that set a key."""

from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from harness.gocompat.yaml import YamlError, lines_by_path, load
from harness.kube.manifests import split_documents
from harness.model import FieldPath, Release, ValueOrigin, format_path
from harness.model.paths import dig
from harness.template.sourcemap.traced_values import ValuesKey


def key_of_whole_value(origin: ValuesKey, value: Any) -> ValuesKey:
    """Return the key of a whole value. If it has a single child, its text leads to that child's key."""
    steps: FieldPath = ()
    while isinstance(value, dict | list) and len(value) == 1:
        step = next(iter(value)) if isinstance(value, dict) else 0
        steps, value = (*steps, step), value[step]
        if origin.path[1:][-len(steps) :] == steps:
            return origin._replace(path=origin.path[: -len(steps)])
    return origin


class OriginFinder:
    """Looks keys up in the values of one release, reading each file once."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self._assigned = set(release.assigned_keys)
        self._above_assigned = {key[:end] for key in self._assigned for end in range(len(key))}
        self._default_lines = cache(lambda chart: lines_by_path(chart.text("values.yaml")))

    def find(self, origin: ValuesKey) -> ValueOrigin:
        """Return the key with its file and line. A key that `set:` or a flag gave has neither."""
        path, key = origin.path, format_path(origin.path)
        if origin.chart:
            line = self._default_lines(origin.chart).get(path)
            return ValueOrigin(key, origin.chart.label_of("values.yaml"), line)
        parents = (path[:end] for end in range(len(path) + 1))
        if path not in self._above_assigned and self._assigned.isdisjoint(parents):
            for file, start, lines, aliased in reversed(self._documents):
                # A key that an alias brings in has no line of its own.
                if (line := lines.get(path)) or _holds(aliased, path):
                    return ValueOrigin(key, file, line and start + line - 1)
        return ValueOrigin(key, None, None)

    @cached_property
    def _documents(self) -> list[tuple[str, int, dict[FieldPath, int], Any]]:
        """List each document of the user's files: its file, first line, keys, and data if it has aliases."""
        documents = []
        for file, text in self._release.values_texts.items():
            for start, document in split_documents(text):
                with suppress(YamlError):
                    data = load(document) if "*" in document else None
                    documents.append((file, start, lines_by_path(document), data))
        return documents


def _holds(values: Any, path: FieldPath) -> bool:
    parent = dig(values, *path[:-1])
    return path[-1] in parent if isinstance(parent, dict) else dig(values, *path) is not None
