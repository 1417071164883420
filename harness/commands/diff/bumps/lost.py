"""Finds the keys that had an effect with the old version of a chart, and have none with the new one.

The templates' analysis picks the candidates, and only Helm's renders decide.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

from harness.commands.diff.bumps.versions import Version, is_under, prefixes
from harness.model import FieldPath, RenderResult
from harness.model.chart import NOTES_FILE
from harness.model.paths import dig, dig_map, leaves
from harness.template.analysis.records import UseKind
from harness.template.analysis.suspects import SuspectFinder, outside_lists, set_keys

_WORD = re.compile(r"[^\W_]+")


class LostValue(NamedTuple):
    key: FieldPath
    """One key, or a map of which nothing has an effect."""
    members: tuple[FieldPath, ...]
    is_read: bool
    """A template of the new version still reads it, under some condition."""
    reason: str | None
    repeated_default: bool
    """The old version rendered the same without it."""
    depends_on_cluster: bool
    """A cluster with other APIs or objects than the case declares may give it an effect."""


def lost_values(old: Version, new: Version) -> tuple[list[LostValue], list[FieldPath]]:
    """Return the lost values, and the keys that the limit on renders left undecided. Both must render."""
    before = set(set_keys(old.values))
    # A null removes a default. Once the default is gone too, the user has what they asked for.
    kept = [key for key in set_keys(new.values) if key in before and dig(new.values, *key) is not None]
    reasons = _candidates(old, new, kept)
    verdicts = new.probe().judge(reasons)
    dead = [key for key in reasons if verdicts.get(key) is False]
    groups = _grouped(_not_due_to_edit(old, new, dead), new)
    was_needed = old.probe().judge_removal(groups)
    pinned = [key for group, keys in groups.items() if was_needed.get(group) is False for key in keys]
    was_read = old.probe().judge(key for key in pinned if _repeats_default(old, key))
    finder = SuspectFinder(new.source, new.rendered)
    lost = [
        LostValue(
            group,
            tuple(keys),
            is_read=any(is_read(new, key) for key in keys),
            reason=reasons[keys[0]],
            repeated_default=not was_needed[group],
            depends_on_cluster=any(map(finder.may_depend_on_cluster, keys)),
        )
        for group, keys in groups.items()
        if was_needed.get(group) or any(map(was_read.get, keys))
    ]
    return lost, [*(reasons.keys() - verdicts.keys()), *(groups.keys() - was_needed.keys())]


def is_read(version: Version, key: FieldPath) -> bool:
    """Tell whether a template, other than the notes, may use the key itself."""
    return any(
        use.site.frame.file.name != NOTES_FILE
        and (len(use.path) >= len(key) or use.kind not in (UseKind.TESTED, UseKind.RANGED))
        for use in version.index.uses_of(key)
    )


def _candidates(old: Version, new: Version, keys: Sequence[FieldPath]) -> dict[FieldPath, str | None]:
    """Return the keys about which something changed for the worse, each with the analysis's reason."""
    if not keys:
        return {}
    was, now = (SuspectFinder(each.source, each.rendered).suspects_among(keys) for each in (old, new))
    vanished = _words(old.rendered) - _words(new.rendered)
    return {
        key: now[key].reason if key in now else None
        for key in keys
        if (key in now and (key not in was or was[key].is_read > now[key].is_read))
        or (is_read(old, key) and not is_read(new, key))
        or (_is_declared(old, key) and not _is_declared(new, key))
        or not vanished.isdisjoint(_WORD.findall(_text_of(dig(new.values, *key))))
    }


def _words(rendered: RenderResult) -> set[str]:
    templates = (output.text for output in rendered.outputs if "CustomResourceDefinition" not in output.text)
    return {word for text in templates for word in _WORD.findall(text)}


def _text_of(value: object) -> str:
    return " ".join(str(leaf) for _, leaf in leaves(value))


def _is_declared(version: Version, key: FieldPath) -> bool:
    *parent, name = outside_lists(key)
    return name in dig_map(version.index.defaults, *parent)


def _repeats_default(version: Version, key: FieldPath) -> bool:
    return bool(dig(version.values, *key) == dig(version.index.defaults, *key))


def _not_due_to_edit(old: Version, new: Version, dead: list[FieldPath]) -> list[FieldPath]:
    """Drop the keys whose effect the user ended in the same change, as by turning their feature off."""
    doubted = [key for key in dead if is_read(new, key)]
    if not doubted or old.values == new.values:
        return dead
    unedited, unbumped = new.with_values(old.values), old.with_values(new.values)
    if not unedited.rendered.failure:
        confirmed = {key for key, works in unedited.probe().judge(doubted).items() if not works}
    elif not unbumped.rendered.failure:
        confirmed = {key for key, works in unbumped.probe().judge(doubted).items() if works}
    else:
        confirmed = set()
    return [key for key in dead if key in confirmed or key not in doubted]


def _grouped(dead: Sequence[FieldPath], new: Version) -> dict[FieldPath, list[FieldPath]]:
    """Group the keys under the widest map or list that holds nothing else, and has no parts in the chart."""
    shared = {above for key in set(set_keys(new.values)) - set(dead) for above in prefixes(key)}
    groups: dict[FieldPath, list[FieldPath]] = defaultdict(list)
    for key in dead:
        whole = (
            above
            for above in prefixes(key)
            if above not in shared and isinstance(above[-1], str) and not dig_map(new.index.defaults, *above)
        )
        groups[next(whole, key)].append(key)
    return {_narrowed(group, keys, new): keys for group, keys in groups.items()}


def _narrowed(group: FieldPath, keys: list[FieldPath], new: Version) -> FieldPath:
    """Return the group, or the part that the user sets if the chart reads other parts."""
    common = outside_lists(tuple(commonprefix(keys)))  # noqa: RUF071
    return common if is_under(common, group) and is_read(new, group) else group
