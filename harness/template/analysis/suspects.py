"""Picks out, without running Helm, the keys of a case that may have no effect.

A doubt counts as an effect, so a wrong guess here loses a finding or costs a render, and claims nothing.
"""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from harness.chart.set_values import assign
from harness.model import ChartSource, FieldPath, RenderResult
from harness.model.paths import dig
from harness.system.memoize import memoize
from harness.template.analysis.conditions import dotted
from harness.template.analysis.reachability import Option, Reachability, smallest
from harness.template.analysis.records import Invocation, TagSite, Use, UseKind
from harness.template.analysis.use_index import use_index

_SHALLOW = (UseKind.TESTED, UseKind.RANGED)
_BASE64 = re.compile(
    r""":\s+["']?((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/][A-Za-z0-9+/=]))["']?$""", re.M
)
_SECRET = re.compile(r"""kind"?: *["']?Secret\b""")
_DEFAULT = re.compile(r"\b(default|coalesce)\b")
_DEFAULT_TRUE = re.compile(r"\bdefault\s+\"?true\b")
_HANDS_ON = re.compile(r"\b(include|lookup|semverCompare|Capabilities|Release)\b")
_WORDS_FOR_ON = ("true", "yes", "on", "enabled", "1")
_MAX_OPTIONS_SHOWN = 2


class Suspect(NamedTuple):
    key: FieldPath
    reason: str | None = None
    options: tuple[Option, ...] = ()
    """These changes to other values would let a template read it."""
    is_read: bool = False
    """This is True if a tag that runs reads it, in which case another value might have an effect."""
    is_only_tested: bool = False
    """This is True if leaving it out has an effect, but what it holds seems to have none."""


def set_keys(values: Any, at: FieldPath = ()) -> Iterator[FieldPath]:
    """Yield the path of each value that can be left out alone. A list of scalars counts as one value."""
    if isinstance(values, dict) and values:
        for name, item in values.items():
            yield from set_keys(item, (*at, name))
    elif isinstance(values, list) and values and all(item and isinstance(item, dict) for item in values):
        for index, item in enumerate(values):
            yield from set_keys(item, (*at, index))
    elif at:
        yield at


def outside_lists(key: FieldPath) -> FieldPath:
    """Return the key, or that of the outermost list that holds it."""
    return tuple(takewhile(lambda step: isinstance(step, str), key))


class SuspectFinder:
    def __init__(self, source: ChartSource, rendered: RenderResult) -> None:
        self._index = use_index(source)
        self._rendered = rendered
        self._given = rendered.values.merged
        self._now = Reachability.of(source, self._given)

    def suspects(self) -> list[Suspect]:
        """Return the keys that differ from their defaults and seem to change nothing."""
        keys = () if self._index.usage.gave_up else filter(self._changes_default, set_keys(self._given))
        return list(filter(None, map(self._suspect, keys)))

    def suspects_among(self, keys: Iterable[FieldPath]) -> dict[FieldPath, Suspect]:
        """Return those of the keys that seem to change nothing, even if they repeat their defaults."""
        return {suspect.key: suspect for suspect in map(self._suspect, keys) if suspect}

    def may_depend_on_cluster(self, key: FieldPath) -> bool:
        """Tell whether a key may be read on another cluster, or in an upgrade."""
        sites = (self._index.arm_at(use.site) or use.site for use in self._own_uses(key))
        return any(self._now.runs(site) is None and _caller_asks_cluster(site.frame) for site in sites)

    def _changes_default(self, key: FieldPath) -> bool:
        whole, defaults = outside_lists(key), self._index.defaults
        if key in self._index.switches or dig(self._given, *whole) == dig(defaults, *whole):
            return False
        value = dig(self._given, *key)
        if value or (whole == key and dig(defaults, *key)):
            return True
        return value is False and any(_DEFAULT_TRUE.search(u.site.tag.code) for u in self._own_uses(key))

    def _own_uses(self, key: FieldPath) -> list[Use]:
        """Return the uses of the key, without those that only test or loop over a collection around it."""
        return [use for use in self._index.uses_of(key) if not self._is_around(use, key)]

    def _is_around(self, use: Use, key: FieldPath) -> bool:
        if use.kind not in _SHALLOW:
            return False
        if "global" in key and "global" in use.path:
            return len(use.path) - use.path.index("global") < len(key) - key.index("global")
        return len(use.path) < len(key)

    def _suspect(self, key: FieldPath) -> Suspect | None:
        value, uses = dig(self._given, *key), self._own_uses(key)
        if tested := self._only_tested(key, value):
            place = f"{tested.site.frame.file.name}:{tested.site.tag.line}"
            reason = f"{place} tests whether {dotted(tested.path)} is set, but nothing prints it"
            return Suspect(key, reason, is_read=True, is_only_tested=True)
        if not uses:
            untracked = self._index.untracked_uses(key)
            if self._index.may_be_read_elsewhere(key) or any(self._may_show(use, value) for use in untracked):
                return None
            return Suspect(key, is_read=True) if untracked else Suspect(key, "read by no template")
        if value == {} and any(self._now.runs(use.site) for use in uses):
            return Suspect(key, "Helm merges an empty map with the default, which only null removes")
        return self._suspect_in_use(key, value, uses)

    def _only_tested(self, key: FieldPath, value: Any) -> Use | None:
        """Return a test that the value makes true, if that is all that running tags do with the value."""
        if not value or str(value).lower() in _WORDS_FOR_ON or self._is_visible(value):
            return None
        for test in self._index.uses_of(key):
            arm = self._index.arm_at(test.site)
            if not arm or key[: len(test.path)] != test.path or dig(self._index.defaults, *test.path):
                continue
            live = (use for use in self._own_uses(test.path) if self._now.runs(use.site) is not False)
            tests = (
                use.path == test.path and use.kind is UseKind.TESTED and self._index.arm_at(use.site)
                for use in live
            )
            if self._now.runs(arm) and self._reverted(test.path).runs(arm) is False and all(tests):
                return test
        return None

    def _suspect_in_use(self, key: FieldPath, value: Any, uses: list[Use]) -> Suspect | None:
        reverted = self._reverted(key)
        blocked: list[TagSite] = []
        live: list[Use] = []
        for use in uses:
            if self._now.runs(use.site) is False:
                blocked.append(use.site)
                continue
            if arm := self._index.arm_at(use.site):
                runs = self._now.runs(arm)
                if runs is None or runs != reverted.runs(arm):
                    return None
                if use.kind in _SHALLOW:
                    blocked += [] if runs else [arm]
                    if not runs and not self._mentions(self._now.options(arm), key):
                        continue
            elif self._may_show(use, value):
                return None
            live.append(use)
        # A running tag prints the collection around it, so it is overridden or filtered out, not blocked.
        if any(use.kind is UseKind.DUMPED and not use.site.tag.pipeline.variables for use in live):
            return Suspect(key, is_read=True)
        options = smallest(option for site in blocked for option in self._now.options(site))
        foreign = tuple(option for option in options if not self._mentions([option], key))
        is_read = bool(live) or len(foreign) < len(options)
        if value in (False, 0) and any(_DEFAULT.search(use.site.tag.code) for use in live):
            reason = f"a template's `default` takes {str(value).lower()} for a missing value"
            return Suspect(key, reason, is_read=value is False)
        if not options and not live:
            return Suspect(key, "read only by a named template that nothing calls")
        return Suspect(key, self._reason(foreign), foreign, is_read)

    def _mentions(self, options: list[Option], key: FieldPath) -> bool:
        paths = (fact.path for option in options for fact, _ in option)
        return any(len(path) >= len(key) and self._index.is_about(path, key) for path in paths)

    def _reason(self, options: tuple[Option, ...]) -> str | None:
        if not options:
            return None
        shared = frozenset.intersection(*options)
        if not shared and len(options) > _MAX_OPTIONS_SHOWN:
            return f"used only under other settings, as when {self._now.in_words(options[0])}"
        return "used only when " + ", or ".join(map(self._now.in_words, [shared] if shared else options))

    def _reverted(self, key: FieldPath) -> Reachability:
        """Return the reachability with the key at its default."""
        values = self._now.values
        default = dig(self._index.defaults, *key) if outside_lists(key) == key else None
        for alias in self._index.aliases(key):
            values = assign(values, alias, default)
        return Reachability(values, self._now.switched_on)

    def _may_show(self, use: Use, value: Any) -> bool:
        """Tell whether a tag that may run, and is no condition, may bring the value into some output."""
        if use.kind is UseKind.TESTED and _DEFAULT.search(use.site.tag.code) and (value in (False, 0)):
            return False
        frame, tag, _ = use.site
        # What a tag stores or hands on may be printed on another cluster, or in an upgrade.
        if frame.asks_cluster and (tag.pipeline.variables or _HANDS_ON.search(tag.code)):
            return True
        if self._now.runs(use.site) is None and _caller_asks_cluster(frame):
            return True
        return value is None or isinstance(value, bool) or "{{" in str(value) or self._is_visible(value)

    def _is_visible(self, value: Any) -> bool:
        number = int(value) if isinstance(value, float) and value.is_integer() else value
        return all(word in self._output for word in re.findall(r"[^\W_]+", str(number).lower()))

    @cached_property
    def _output(self) -> str:
        texts = [output.text for output in self._rendered.outputs if "/templates/" in output.name]
        return "\n".join([*map(_searchable, texts), (self._rendered.notes_text or "").lower()])


@memoize(4 * 2**20, size=len)
def _searchable(output: str) -> str:
    """Return a template's output in lower case, with what its Secrets encode."""
    encoded = _BASE64.findall(output) if _SECRET.search(output) else ()
    return "\n".join([output, *(b64decode(blob).decode(errors="replace") for blob in encoded)]).lower()


def _caller_asks_cluster(frame: Invocation) -> bool:
    frames, seen = [frame], {frame}
    for each in frames:
        callers = {site.frame for site in each.callers} - seen
        frames += callers
        seen |= callers
    return any(each.asks_cluster for each in frames)
