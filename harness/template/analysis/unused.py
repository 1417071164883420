"""Compares the keys of a values file with those that the chart reads."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from typing import Any, NamedTuple

from harness.gocompat.yaml import YamlError, lines_by_path, load
from harness.model import ChartSource
from harness.model.paths import dig, dig_map, leaves
from harness.model.spelling import closest
from harness.system.memo import SizedMemo
from harness.template.analysis.conditions import EACH
from harness.template.analysis.reads import ReadKey, descend, read_keys
from harness.template.analysis.records import How
from harness.template.analysis.schema import ValuesSchema
from harness.template.analysis.usage import analyse

_ANCHORED_KEY = re.compile(r"^[ -]*[\"']?([^\s#:\"']+)[\"']?:\s+&\S", re.MULTILINE)
_TEMPLATED_READ = re.compile(r"\{\{[^{}]{0,200}?\.Values\.([\w.]+)")
_WORD = re.compile(r"[\w-]+")
_COMMENTED_KEY = re.compile(r"^[ \t]*#[ \t#-]*([\w-]+):", re.MULTILINE)
_READ_STEP = re.compile(r"\.(\w+)")
_SMALLEST_GROUP = 3
_NEAR = 120

Keys = tuple[str, ...]


class Stray(NamedTuple):
    paths: list[Keys]
    meant: str | None

    @property
    def names(self) -> str:
        return ", ".join(".".join(path) for path in self.paths)


class BlindRead(NamedTuple):
    """A template's read of a key that neither values.yaml nor the schema has."""

    path: Keys
    siblings: list[str]
    """The keys of the same map that values.yaml has and that are read, but not beside this read."""
    file: str
    line: int


class ChartKeys:
    def __init__(self, source: ChartSource) -> None:
        usage = analyse(source)
        self._source = source
        self._uses = usage.uses
        self._failing = {demand.site.frame for demand in usage.demands if demand.needs is False}
        self._defaults = usage.defaults
        self._root = read_keys(usage)
        self._read = sorted({use.path for use in usage.uses})
        self._schemas = [(scope, ValuesSchema(chart)) for chart, scope, _ in usage.members]

    @cached_property
    def unread(self) -> list[tuple[Stray, int | None]]:
        """The largest subtrees of values.yaml that nothing reads; many in one map make one group."""
        values, text = self._source.values, self._source.text("values.yaml")
        groups: dict[Keys, list[Keys]] = {}
        for path in self._strays(values, [text]):
            groups.setdefault(path[:-1], []).append(path)
        strays = [
            Stray(paths, self._read_instead(paths[0]) if len(paths) == 1 else None)
            for group in groups.values()
            for paths in ([group] if len(group) >= _SMALLEST_GROUP else [[path] for path in group])
        ]
        lines = _lines(text) if strays else {}
        return [(stray, lines.get(stray.paths[0])) for stray in strays]

    @cached_property
    def blind_reads(self) -> list[BlindRead]:
        """The first read of each such key in each of the chart's own templates."""
        absent = {path: self._first_absent(path) for path in self._read}
        suggested = set(_COMMENTED_KEY.findall(self._source.text("values.yaml")))
        found: dict[tuple[Keys, str], BlindRead] = {}
        for use in self._uses:
            path, (chart, name) = absent[use.path], use.site.frame.file
            own = chart.label == self._source.label and name.startswith("templates/")
            # A template that refuses an old key has to test for it.
            refusing = use.how is How.TESTED and use.site.frame in self._failing
            if path and own and not refusing and path[-1] not in suggested and (path, name) not in found:
                text, start = chart.text(name), use.site.tag.start
                # Two spellings side by side are an old name and its successor.
                beside = set(_READ_STEP.findall(text[max(start - _NEAR, 0) : start + _NEAR]))
                keys = dig_map(self._defaults, *path[:-1])
                siblings = [key for key in keys if key not in beside and self._is_read((*path[:-1], key))]
                line = text.count("\n", 0, start) + 1
                found[path, name] = BlindRead(path, siblings, chart.label_of(name), line)
        return list(found.values())

    def _first_absent(self, path: Keys) -> Keys | None:
        value = self._defaults
        for depth, key in enumerate(path, 1):
            if key == EACH or not isinstance(value, dict) or not value:
                return None
            if key not in value:
                return None if self._in_schema(path[:depth]) else path[:depth]
            value = value[key]
        return None

    def _is_read(self, path: Keys) -> bool:
        return bool(reduce(descend, path, [self._root]))

    def unknown(self, values: Any, texts: Collection[str]) -> Iterator[Stray]:
        for stray in self._strays(values, texts):
            for path in self._undeclared(stray, dig(values, *stray)):
                yield Stray([path], self._meant(path))

    def _undeclared(self, path: Keys, value: Any) -> Iterator[Keys]:
        """What values.yaml or a schema has is the chart's to answer for, read or not."""
        declared = path[-1] in dig_map(self._defaults, *path[:-1])
        if value is None or self._in_schema(path):
            return
        if not declared:
            yield path
        elif isinstance(value, dict) and dig_map(self._defaults, *path):
            for key, item in value.items():
                yield from self._undeclared((*path, key), item)

    def _in_schema(self, path: Keys) -> bool:
        return any(
            path[: len(scope)] == scope and schema.at(path[len(scope) :]) for scope, schema in self._schemas
        )

    def _strays(self, values: Any, texts: Collection[str]) -> list[Keys]:
        found = list(_unreached(values, (), [self._root]))
        if not found:
            return []
        # A key may be there to be aliased, or for a `tpl` text that these same values hold or suggest.
        anchored = {key for text in texts for key in _ANCHORED_KEY.findall(text)}
        templated = (leaf for _, leaf in leaves(values) if isinstance(leaf, str) and "{{" in leaf)
        named = set() if values is self._source.values else {w for t in templated for w in _WORD.findall(t)}
        suggested = [f"{read}." for text in texts for read in _TEMPLATED_READ.findall(text)]
        return [
            path
            for path in found
            if not named.intersection(path)
            and not any(read.startswith(".".join((*path, ""))) for read in suggested)
            and not anchored.intersection(path)
            and not any(anchored.intersection(below) for below, _ in leaves(dig(values, *path)))
        ]

    def _meant(self, path: Keys) -> str | None:
        parent, depth = path[:-1], len(path)
        siblings = {
            read[depth - 1] for read in self._read if len(read) >= depth and read[: depth - 1] == parent
        }
        if sibling := closest(path[-1], sorted(siblings | set(dig_map(self._defaults, *parent)))):
            return ".".join((*parent, sibling))
        moved = {read[: read.index(path[-1]) + 1] for read in self._read if path[-1] in read}
        return ".".join(moved.pop()) if len(moved) == 1 else None

    def _read_instead(self, path: Keys) -> str | None:
        absent = [read for read in self._read if read and read[-1] not in dig_map(self._defaults, *read[:-1])]
        return closest(".".join(path), (".".join(read) for read in absent if "*" not in read), 0.85)


def _unreached(value: Any, at: Keys, nodes: list[ReadKey]) -> Iterator[Keys]:
    # A map that is only tested counts by being there, whatever it holds.
    if not isinstance(value, dict) or any(node.whole for node in nodes):
        return
    if at and not any(node.children for node in nodes):
        return
    for key, item in value.items():
        if below := descend(nodes, key):
            yield from _unreached(item, (*at, key), below)
        else:
            yield (*at, key)


_charts: SizedMemo[object, ChartKeys] = SizedMemo(8)


def keys_of(source: ChartSource) -> ChartKeys:
    return _charts.get((source.label, source.digest or source), 1, ChartKeys, source)


def place_of(path: Keys, texts: Mapping[str, str]) -> tuple[str | None, int | None]:
    """The last values file that sets a key, and the line."""
    for file, text in reversed(list(texts.items())):
        if line := _lines(text).get(path):
            return file, line
    return None, None


def _lines(text: str) -> Mapping[Any, int]:
    with suppress(YamlError):
        load(text)
        return lines_by_path(text)
    return {}
