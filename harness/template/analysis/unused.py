"""Compares the keys of a values file with those that the chart reads."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache, reduce
from itertools import takewhile
from typing import Any, NamedTuple

from harness.gocompat.yaml import YamlError, lines_by_path, load
from harness.model import ChartSource
from harness.model.paths import dig, dig_map, leaves
from harness.model.spelling import closest
from harness.system.memoize import memoize
from harness.template.analysis.conditions import EACH, Condition, facts
from harness.template.analysis.read_keys import ReadKey, descend, read_keys
from harness.template.analysis.records import Use, UseKind
from harness.template.analysis.usage import analyse

_ANCHORED_KEY = re.compile(r"^[ -]*[\"']?([^\s#:\"']+)[\"']?:\s+&\S", re.MULTILINE)
_TEMPLATED_READ = re.compile(r"\{\{[^{}]{0,200}?\.Values\.([\w.]+)")
_WORD = re.compile(r"[\w-]+")
_COMMENTED_KEY = re.compile(r"^[ \t]*#[ \t#-]*([\w-]+):", re.MULTILINE)
_KNOWN_UNUSED = re.compile(
    r"\b(deprecated|obsolete|no longer|placeholder|backwards?.compat\w+"
    r"|(unused|not used|ignored|no effect)(?! (if|when|unless|for|with|in|on)\b))\b",
    re.IGNORECASE,
)
_SMALLEST_GROUP = 3
_NEAR_LINES = 3
# Each suggestion compares a key with all the others.
_MAX_SUGGESTIONS = 50

Keys = tuple[str, ...]


class UnusedValue(NamedTuple):
    paths: list[Keys]
    meant: str | None

    @property
    def names(self) -> str:
        return ", ".join(".".join(path) for path in self.paths)


class UndeclaredRead(NamedTuple):
    """An undeclared read is a template's read of a key that neither values.yaml nor the schema has."""

    path: Keys
    siblings: list[str]
    """These keys of the same map are in values.yaml and are read, though not together with this one."""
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
        self._in_schema = usage.schema_at
        self._scopes = {member.scope for member in usage.members}

    @cached_property
    def unread(self) -> list[tuple[UnusedValue, int | None]]:
        """Return the largest subtrees of values.yaml that nothing reads, grouped by their likely cause."""
        values, text = self._source.values, self._source.text("values.yaml")
        paths = self._unused_paths(values, [text])
        lines, rows = (_lines(text), text.split("\n")) if paths else ({}, [])
        paths = [
            path
            for path in paths
            # A null in a subchart's values removes a default, and offers nothing.
            if not (dig(values, *path) is None and path[:1] in self._scopes)
            and not (path in lines and _KNOWN_UNUSED.search(_comment_on(rows, lines[path])))
        ]
        found = []
        for index, group in enumerate(_by_cause(paths)):
            meant = self._read_instead(group[0]) if len(group) == 1 and index < _MAX_SUGGESTIONS else None
            found.append((UnusedValue(group, meant), lines.get(group[0])))
        return found

    @cached_property
    def undeclared_reads(self) -> list[UndeclaredRead]:
        """Return the first read of each undeclared key in each of the chart's own templates."""
        absent = {path: self._first_absent(path) for path in self._read}
        suggested = set(_COMMENTED_KEY.findall(self._source.text("values.yaml")))
        by_file: dict[str, list[Use]] = {}
        for use in self._uses:
            chart, name = use.site.frame.file
            if chart.label == self._source.label and name.startswith("templates/"):
                by_file.setdefault(name, []).append(use)
        found = []
        for name, uses in by_file.items():
            reads: dict[Keys, list[Use]] = {}
            for use in uses:
                # A template that refuses an old key, or warns of it, has to test for it.
                warning = use.site.frame in self._failing or name.endswith("NOTES.txt")
                path = absent[use.path]
                if path and path[-1] not in suggested and not (warning and use.kind is UseKind.TESTED):
                    reads.setdefault(path, []).append(use)
            for path, own in list(reads.items())[:_MAX_SUGGESTIONS]:
                paired = _read_together(path, own, uses)
                keys = dig_map(self._defaults, *path[:-1])
                siblings = [key for key in keys if key not in paired and self._is_read((*path[:-1], key))]
                found.append(
                    UndeclaredRead(path, siblings, self._source.label_of(name), own[0].site.tag.line)
                )
        return found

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

    def unknown(self, values: Any, texts: Collection[str]) -> Iterator[UnusedValue]:
        unused_paths = self._unused_paths(values, texts)
        paths = (path for unused in unused_paths for path in self._undeclared(unused, dig(values, *unused)))
        for index, path in enumerate(paths):
            yield UnusedValue([path], self._meant(path) if index < _MAX_SUGGESTIONS else None)

    def _undeclared(self, path: Keys, value: Any) -> Iterator[Keys]:
        """Yield the paths at or below `path` that neither values.yaml nor a schema declares."""
        declared = path[-1] in dig_map(self._defaults, *path[:-1])
        if value is None or self._in_schema(path):
            return
        if not declared:
            yield path
        elif isinstance(value, dict) and dig_map(self._defaults, *path):
            for key, item in value.items():
                yield from self._undeclared((*path, key), item)

    def _unused_paths(self, values: Any, texts: Collection[str]) -> list[Keys]:
        found = list(_unreached(values, (), [self._root]))
        if not found:
            return []
        # A key may be there to be aliased, or for a `tpl` text that these same values hold or suggest.
        anchored = anchored_keys(texts)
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
        absent = (read for read in self._read if read and read[-1] not in dig_map(self._defaults, *read[:-1]))
        names = {".".join(read): read for read in absent if EACH not in read}
        found = closest(".".join(path), names, 0.85)
        # A long parent in common makes any two keys look alike.
        if found and names[found][:-1] == path[:-1] and not closest(path[-1], names[found][-1:]):
            return None
        return found


def _comment_on(rows: list[str], line: int) -> str:
    """Return the comments on a line of YAML and directly above it."""
    above = takewhile(lambda row: row.lstrip().startswith("#"), (rows[n] for n in range(line - 2, -1, -1)))
    return "\n".join([*above, rows[line - 1].partition(" #")[2]])


def _by_cause(paths: list[Keys]) -> list[list[Keys]]:
    """Group the unused keys that are many in one map, or that are the same option of several components."""
    in_map = Counter(path[:-1] for path in paths)
    parents: dict[Hashable, Hashable] = {}

    def root(item: Hashable) -> Hashable:
        while parents.setdefault(item, item) != item:
            item = parents[item]
        return item

    options = {path: ".".join(path[1:][-2:]) or path for path in paths}
    for path, option in options.items():
        if in_map[path[:-1]] >= _SMALLEST_GROUP:
            parents[root(option)] = root(path[:-1])
    groups: dict[Hashable, list[Keys]] = {}
    for path, option in options.items():
        groups.setdefault(root(option), []).append(path)
    return list(groups.values())


def _read_together(path: Keys, reads: list[Use], uses: list[Use]) -> set[str]:
    """Return the keys beside `path` that a file reads close to it or in its stead: its newer spellings."""
    depth = len(path) - 1
    near = {read.site.tag.line + offset for read in reads for offset in range(-_NEAR_LINES, _NEAR_LINES + 1)}
    paired = {other for read in reads for other in _unset_in(read.site.local_guard)}
    for use in uses:
        beside = use.path[:depth] == path[:-1]
        if beside and (use.site.tag.line in near or path in _unset_in(use.site.local_guard)):
            paired.add(use.path)
    return {other[depth] for other in paired if other[:depth] == path[:-1] and other[depth:]}


@lru_cache(maxsize=1 << 12)
def _unset_in(guard: Condition) -> frozenset[Keys]:
    """Return the paths that a condition wants to be unset, and the paths above them."""
    unset = {fact.path for fact, wanted in facts(guard) if not wanted}
    return frozenset(path[:end] for path in unset for end in range(1, len(path) + 1))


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


@memoize(8, key=lambda source: (source.label, source.digest or source))
def keys_of(source: ChartSource) -> ChartKeys:
    return ChartKeys(source)


def anchored_keys(texts: Collection[str]) -> set[str]:
    """Return the names of the keys that carry a YAML anchor, and so may be there to be aliased."""
    return {key for text in texts for key in _ANCHORED_KEY.findall(text)}


def _lines(text: str) -> Mapping[Any, int]:
    with suppress(YamlError):
        load(text)
        return lines_by_path(text)
    return {}
