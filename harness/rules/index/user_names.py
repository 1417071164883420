"""Collects the names that the user gave in values. An object of such a name is presumed to exist."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from harness.model import ChartSource, FieldPath, Release
from harness.model.paths import dig, leaves
from harness.rules.names import words_in

_ACTION = re.compile(r"\{\{[^{}]*\}\}")
_HOLE = "__hole__"


@dataclass(frozen=True)
class UserNames:
    words: frozenset[str]
    patterns: tuple[tuple[str, str], ...]
    """Each pair is the start and the end of a name that holds a template action."""
    to_create: frozenset[str]
    """These names stand beside `create: true`, so the chart is to create the object."""

    def __contains__(self, name: object) -> bool:
        text = str(name)
        return text in self.words or any(text.startswith(a) and text.endswith(z) for a, z in self.patterns)


def user_names(release: Release) -> UserNames:
    words: set[str] = set()
    to_create: set[str] = set()
    for path, value in leaves(release.values):
        if not isinstance(value, str | int) or isinstance(value, bool):
            continue
        if path[-1:] == ("name",) and _creates(release, path[:-1]) is True:
            to_create.add(str(value))
        else:
            words.update((str(value), *words_in(_ACTION.sub(_HOLE, str(value)))))
    words.update(_prerequisites(release))
    holed = (word.split(_HOLE) for word in words if _HOLE in word)
    patterns = {(parts[0], parts[-1]) for parts in holed if parts[0] or parts[-1]}
    return UserNames(frozenset(words - to_create), tuple(patterns), frozenset(to_create))


def _creates(release: Release, section: FieldPath) -> object:
    chosen = dig(release.values, *section, "create")
    return dig(release.source.values, *section, "create") if chosen is None and release.source else chosen


def _prerequisites(release: Release) -> Iterator[str]:
    """Yield the default names that the chart won't create: beside `create: false`, or `existing...`."""
    for path, value in _texts_of(release.source) if release.source else ():
        if str(path[-1]).startswith("existing") or (
            path[-1] == "name" and _creates(release, path[:-1]) is False
        ):
            yield value


@lru_cache(maxsize=16)
def _texts_of(chart: ChartSource) -> list[tuple[FieldPath, str]]:
    return [(path, value) for path, value in leaves(chart.values) if value and isinstance(value, str)]


def default_names(release: Release) -> frozenset[str]:
    """Return the strings in the chart's own values, where a name may be a documented prerequisite."""
    charts = release.source.family() if release.source else ()
    return frozenset(value for chart in charts for _, value in _texts_of(chart))
