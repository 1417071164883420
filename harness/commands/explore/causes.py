"""Finds the few settings of a probe that cause a finding: ranks them, then shrinks them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from harness.commands.explore.settings import OUTSIDE, Probe, Setting, Trust, ordered, related
from harness.commands.explore.typical import second
from harness.model import Finding
from harness.model.paths import dig, leaves
from harness.template.analysis.conditions import Condition, ValuePath, any_of, facts
from harness.template.analysis.records import Invocation, Use
from harness.template.analysis.usage import ValuesUsage
from harness.template.syntax.tree import Section

T = TypeVar("T")


class CauseRanker:
    def __init__(self, usage: ValuesUsage) -> None:
        self._usage = usage
        self._uses: dict[str, list[Use]] = defaultdict(list)

        @cache
        def files(frame: Invocation) -> frozenset[str]:
            return frozenset({frame.file.label}).union(*(files(site.frame) for site in frame.callers))

        for use in usage.uses:
            for file in files(use.site.frame):
                self._uses[file].append(use)

    def uses_in(self, file: str | None) -> list[Use]:
        """Return the uses of values in a file and in the named templates that it calls."""
        return self._uses.get(file or "", [])

    def ranked(self, finding: Finding, probe: Probe, culprits: set[ValuePath]) -> list[Setting]:
        """Return the settings, likeliest cause first. `culprits` caused other faults, so they rank high."""
        uses = self.uses_in(finding.file)
        read = {use.path for use in uses}
        own = [use for use in uses if use.site.frame.file.label == finding.file]
        # A file's first condition mostly decides whether it renders at all.
        first = min((use.site.tag.start for use in own), default=0)
        gates = {use.path for use in own if use.site.tag.start == first}
        gates |= {fact.path for fact, _ in facts(self.guard_of_line(finding.file, finding.line))}
        gates |= {use.path for use in own if use.site.tag.line == finding.line}
        text = f"{finding.message} {finding.path}"
        if finding.manifest and finding.path:
            text += f" {str(dig(finding.manifest.body, *finding.path))[:500]}"

        def rank(setting: Setting) -> tuple[int, int]:
            if not _touches(setting, read):
                return (3 if setting.path[0] == OUTSIDE or _is_named(setting, text) else 4), 0
            if _touches(setting, gates):
                return 0, 0
            return (1 if setting.path in culprits or _is_named(setting, text) else 2), -(
                setting.trust is Trust.LEGAL
            )

        return sorted(ordered(probe), key=rank)

    def guard_of_finding(self, finding: Finding) -> Condition:
        """Return when a finding's line runs or, with no line, when its file's first condition holds."""
        if finding.line:
            return self.guard_of_line(finding.file, finding.line)
        arms = (site for site, _ in self._usage.branches if site.frame.file.label == finding.file)
        return next((site.guard for site in arms), True)

    def guard_of_line(self, file: str | None, line: int | None) -> Condition:
        """Return when a line of a template runs, or True if that is not known."""
        arms = [
            site
            for site, taken in self._usage.branches
            if taken and site.frame.file.label == file and isinstance(site.tag, Section)
            if site.tag.line < (line or 0) <= site.tag.close.line
        ]
        innermost = max((site.tag.start for site in arms), default=None)
        return any_of(site.guard for site in arms if site.tag.start == innermost) if arms else True


def _touches(setting: Setting, paths: set[ValuePath]) -> bool:
    return setting.path in paths or any(path and related(setting.path, path) for path in paths)


def _is_named(setting: Setting, text: str) -> bool:
    words = [setting.path[-1], *(word for path, leaf in leaves(setting.value) for word in (*path[:1], leaf))]
    return any(isinstance(word, str) and len(word) > 3 and word[:30] in text for word in words)


def shrink(suspects: Sequence[T], shows: Callable[[frozenset[T]], bool]) -> frozenset[T]:
    """Return a small subset of `suspects` for which `shows` is true.

    All of them together must show the fault, and the empty set must not. The result is minimal if more
    settings never hide the fault. Put the likeliest first: the cost is logarithmic in their positions.
    """
    needed: frozenset[T] = frozenset()
    while suspects:
        too_few, enough, step = 0, len(suspects), 1
        while enough - too_few > 1:
            count = min(too_few + step, (too_few + enough) // 2)
            if shows(needed.union(suspects[:count])):
                enough = count
            else:
                too_few, step = count, step * 3
        needed |= {suspects[enough - 1]}
        suspects = suspects[: enough - 1]
        if suspects and shows(needed):
            break
    return needed


def told_apart(setting: Setting) -> Setting:
    """Return a setting whose second item has no text in common with the first."""
    if not isinstance(setting.value, list) or [*map(type, setting.value)] != [dict, dict]:
        return setting
    first, other = setting.value
    shared = {
        key: second(value, key)
        for key, value in other.items()
        if isinstance(value, str) and value == first.get(key)
    }
    return Setting.of(setting.path, [first, other | shared], setting.trust)


def first_entry(setting: Setting) -> Setting:
    """Return a setting with its list, or its map of like values, cut down to one entry."""
    value = setting.value
    if isinstance(value, list):
        value = value[:1]
    elif isinstance(value, dict) and len({type(item) for item in value.values()}) == 1:
        value = dict([next(iter(value.items()))])
    return Setting.of(setting.path, value, setting.trust)
