"""Guesses the key that replaces a lost one, from what the chart says and from the keys that it gained."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from harness.commands.diff.bumps.versions import ChangedChart, Version, is_under, prefixes
from harness.model import FieldPath
from harness.model.chart import NOTES_FILE
from harness.model.paths import leaves
from harness.model.spelling import closest
from harness.template.analysis.conditions import EACH
from harness.template.analysis.suspects import outside_lists

_DOTTED = re.compile(r"(?<![\w/-])(?:Values\.)?([A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)+|(?<=`)[\w-]+(?=`))")
_MOVED = re.compile(r"\b(use|moved?|replaced|renamed?|favou?r|instead|now|became)\b|->|→", re.IGNORECASE)
_DOCUMENTS = re.compile(rf"(?i:readme|upgrad|changelog)[^/]*|Chart\.yaml|values\.yaml|{NOTES_FILE}")
# Many unrelated settings have these names.
_COMMON = ("enabled", "create", "name", "type", "annotations", "labels", "port", "config", "resources")


def known_keys(version: Version) -> set[FieldPath]:
    """Return each key, and each map above it, that values.yaml declares or a template reads by name."""
    declared = (outside_lists(path) for path, _ in leaves(version.index.usage.defaults))
    read = (use.path for use in version.index.usage.uses if use.site.frame.file.name != NOTES_FILE)
    return {above for path in (*declared, *read) for above in prefixes(path)}


class Renames:
    def __init__(self, old: Version, new: Version) -> None:
        self._old, self._new = old, new

    def successor(
        self, key: FieldPath, members: Sequence[FieldPath], chart: ChangedChart
    ) -> FieldPath | None:
        """Return the likely new name of a key. `members` are the keys that the user sets at or below it."""
        if key != outside_lists(key):
            return None
        added = [path for each in sorted(self._added, key=str) if (path := _for_key(each, key))]
        added = [path for path in added if is_under(path, chart.new.scope) and not is_under(path, key)]
        return (
            next(self._documented(key, chart), None)
            or _moved(key, added)
            or _respelt(key, added)
            or _with_same_members(key, members, added)
        )

    @cached_property
    def _known(self) -> set[FieldPath]:
        return known_keys(self._new)

    @cached_property
    def _added(self) -> set[FieldPath]:
        return self._known - known_keys(self._old)

    def _documented(self, key: FieldPath, chart: ChangedChart) -> Iterator[FieldPath]:
        """Yield the keys that follow this one in a sentence such as "a.b was replaced with c.d"."""
        scope = chart.new.scope
        name = ".".join(map(str, key[len(scope) :]))
        mention = re.compile(rf"(?<![\w-])(?<!\w\.){re.escape(name)}(?![\w-]|\.\w)(.*)")
        for source in (chart.new.source, chart.old.source):
            for text in map(source.text, filter(_DOCUMENTS.fullmatch, source.files)):
                for rest in filter(_MOVED.search, mention.findall(text)):
                    paths = [(*scope, *dotted.split(".")) for dotted in _DOTTED.findall(rest)]
                    # A row of a table of values describes the key, and may mention any other.
                    if len(paths) == 1 and paths[0] in self._known and paths[0] != key and "|" not in rest:
                        yield paths[0]


def _for_key(path: FieldPath, key: FieldPath) -> FieldPath | None:
    """Return the path with the key's own steps where a template loops over a map; None if it has none."""
    filled = tuple(key[at] if step == EACH and at < len(key) - 1 else step for at, step in enumerate(path))
    return None if EACH in filled else filled


def _moved(key: FieldPath, added: Sequence[FieldPath]) -> FieldPath | None:
    """Return the one added key of the same name whose path is most like the old one."""
    shared = {path: len(set(path) & set(key)) for path in added if path[-1] == key[-1]}
    best = [path for path, count in shared.items() if count == max(shared.values())]
    is_telling = key[-1] not in _COMMON or any(key[-2:] == path[-2:] for path in best)
    return best[0] if len(best) == 1 and is_telling else None


def _respelt(key: FieldPath, added: Sequence[FieldPath]) -> FieldPath | None:
    """Return an added key in the same map with a similar name, such as `replicas` for `replicaCount`."""
    below = {"".join(map(str, path[len(key) - 1 :])): path for path in added if is_under(path, key[:-1])}
    name = str(key[-1])
    match = closest(name, (each for each in below if each[:3] == name[:3]), 0.6) or closest(name, below)
    return below[match] if match else None


def _with_same_members(
    key: FieldPath, members: Sequence[FieldPath], added: Sequence[FieldPath]
) -> FieldPath | None:
    """Return the one added map that has all the keys which the user sets in the old one."""
    names = {member[len(key)] for member in members if len(member) > len(key)}
    if names.issubset(_COMMON):
        return None
    known = set(added)
    maps = [path for path in added if all((*path, name) in known for name in names)]
    return maps[0] if len(maps) == 1 else None
