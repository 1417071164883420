"""Picks out, without running Helm, the keys of a case that may have no effect.

A doubt counts as an effect, so a wrong guess here loses a finding or costs a render, and claims nothing.
"""

import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from harness.chart.set_values import assign
from harness.chart.tree import chart_tree, final_values
from harness.model import ChartSource, FieldPath, RenderResult
from harness.model.paths import dig
from harness.system.memoize import memoize
from harness.template.analysis.conditions import EACH, ValuePath, facts
from harness.template.analysis.reachability import Option, Reachability, smallest
from harness.template.analysis.read_keys import descend, read_keys
from harness.template.analysis.records import Invocation, TagSite, Use, UseKind
from harness.template.analysis.usage import analyse, switches

_SHALLOW = (UseKind.TESTED, UseKind.RANGED)
_BASE64 = re.compile(
    r""":\s+["']?((?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/][A-Za-z0-9+/=]))["']?$""", re.M
)
_DEFAULT = re.compile(r"\b(default|coalesce)\b")
_DEFAULT_TRUE = re.compile(r"\bdefault\s+\"?true\b")
_MAX_OPTIONS_SHOWN = 2


class Suspect(NamedTuple):
    key: FieldPath
    reason: str | None = None
    options: tuple[Option, ...] = ()
    """These changes to other values would let a template read it."""
    is_read: bool = False
    """This is True if a tag that runs reads it, in which case another value might have an effect."""


class UseIndex:
    """Looks up the uses of a chart's values by key. Get it from `use_index`, which caches it."""

    def __init__(self, source: ChartSource) -> None:
        self.usage = usage = analyse(source)
        self.defaults = final_values(tree := chart_tree(source), {})
        self.switches = {
            path
            for node in tree.walk()
            for child in node.children
            if child.dependency
            for path in switches(child.dependency, node.scope)
        }
        self._read = read_keys(usage)
        self._uses: dict[ValuePath, list[Use]] = defaultdict(list)
        for use in usage.uses:
            self._uses[use.path].append(use)
        self._prefixes = {path[:end] for path in self._uses for end in range(len(path) + 1)}
        self._arms = {(site.frame, site.tag): site for site, taken in usage.branches if taken}

    def aliases(self, key: FieldPath) -> list[FieldPath]:
        """Return the key, and for a global its path in each subchart that it is handed down to."""
        if "global" not in key:
            return [key]
        depth = key.index("global")
        below = (scope for _, scope, _ in self.usage.members if scope[:depth] == key[:depth])
        return list(dict.fromkeys([key, *((*scope, *key[depth:]) for scope in below)]))

    def uses_of(self, key: FieldPath) -> list[Use]:
        """Return the uses of a key, of anything below it, and of the collections that hold it."""
        found: list[Use] = []
        for alias in self.aliases(key):
            paths: list[ValuePath] = [()]
            for step in alias:
                found += (use for path in paths for use in self._uses.get(path, ()))
                longer = ((*path, name) for path in paths for name in dict.fromkeys((str(step), EACH)))
                paths = [path for path in longer if path in self._prefixes]
            for path in paths:
                found += (
                    use for read, uses in self._uses.items() if read[: len(path)] == path for use in uses
                )
        return found

    def arm_at(self, site: TagSite) -> TagSite | None:
        """Return the site of the body that an `if`, `with` or `range` opens."""
        return self._arms.get((site.frame, site.tag))

    def may_be_read_elsewhere(self, key: FieldPath) -> bool:
        """Tell whether Helm, a parent chart or an absent dependency may read a key."""
        nodes = [self._read]
        for step in key:
            if any(node.whole for node in nodes):
                return True
            nodes = descend(nodes, str(step))
        return bool(nodes)

    def compared_with(self, key: FieldPath) -> list[Any]:
        """Return the constants that templates compare a key with."""
        guards = ((self.arm_at(use.site) or use.site).local_guard for use in self.uses_of(key))
        about = (fact for guard in guards for fact, _ in facts(guard) if self.is_about(fact.path, key))
        return list(dict.fromkeys(fact.operand for fact in about if fact.operator in ("equals", "holds")))

    def is_about(self, path: ValuePath, key: FieldPath) -> bool:
        """Tell whether a path leads to a key, or to something above or below it."""
        return any(
            all(name in (step, EACH) for name, step in zip(path, alias, strict=False))
            for alias in self.aliases(key)
        )


@memoize(4, key=lambda source: (source.label, source.digest or source))
def use_index(source: ChartSource) -> UseIndex:
    return UseIndex(source)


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
        if not uses:
            return None if self._index.may_be_read_elsewhere(key) else Suspect(key, "no template reads it")
        if value == {}:
            return Suspect(key, "Helm merges an empty map with the default, which only null removes")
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
        options = smallest(option for site in blocked for option in self._now.options(site))
        foreign = tuple(option for option in options if not self._mentions([option], key))
        is_read = bool(live) or len(foreign) < len(options)
        if value in (False, 0) and any(_DEFAULT.search(use.site.tag.code) for use in live):
            reason = f"a template's `default` takes {str(value).lower()} for a missing value"
            return Suspect(key, reason, is_read=value is False)
        if not options and not live:
            return Suspect(key, "only a named template that nothing calls reads it")
        return Suspect(key, self._reason(foreign), foreign, is_read)

    def _mentions(self, options: list[Option], key: FieldPath) -> bool:
        paths = (fact.path for option in options for fact, _ in option)
        return any(len(path) >= len(key) and self._index.is_about(path, key) for path in paths)

    def _reason(self, options: tuple[Option, ...]) -> str | None:
        if not options:
            return None
        shared = frozenset.intersection(*options)
        if not shared and len(options) > _MAX_OPTIONS_SHOWN:
            return f"it would be used if, for example, {self._now.in_words(options[0])}"
        return "it is used only when " + ", or ".join(
            map(self._now.in_words, [shared] if shared else options)
        )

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
        frame = use.site.frame
        if frame.asks_cluster or (self._now.runs(use.site) is None and _caller_asks_cluster(frame)):
            return True
        if value is None or isinstance(value, bool) or "{{" in str(value):
            return True
        number = int(value) if isinstance(value, float) and value.is_integer() else value
        return all(word in self._output for word in re.findall(r"[^\W_]+", str(number).lower()))

    @cached_property
    def _output(self) -> str:
        texts = [output.text for output in self._rendered.outputs if "/crds/" not in output.name]
        encoded = (blob for text in texts if "Secret" in text for blob in _BASE64.findall(text))
        decoded = [b64decode(blob).decode(errors="replace") for blob in encoded]
        return "\n".join([*texts, *decoded, self._rendered.notes_text or ""]).lower()


def _caller_asks_cluster(frame: Invocation) -> bool:
    frames, seen = [frame], {frame}
    for each in frames:
        callers = {site.frame for site in each.callers} - seen
        frames += callers
        seen |= callers
    return any(each.asks_cluster for each in frames)
