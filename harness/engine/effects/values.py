"""Reports the values that a case sets to no effect, unless the user is likely to know that."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix

from harness.chart.values import load_values
from harness.engine.effects.probe import EffectProbe
from harness.engine.renders import Render
from harness.helm.renderer import Renderer
from harness.model import Case, FieldPath, Finding, HarnessError, Json, Release, format_path
from harness.model.paths import dig
from harness.plan.sharing import SharedValues
from harness.rules.lint.alternatives import lost_settings
from harness.rules.lint.run import INEFFECTIVE_VALUE
from harness.rules.lint.values import place_of
from harness.rules.names import listing
from harness.template.analysis.conditions import EACH
from harness.template.analysis.reachability import Reachability, Requirement
from harness.template.analysis.suspects import Suspect, SuspectFinder, outside_lists, set_keys
from harness.template.analysis.unused import anchored_keys, keys_of

_SWITCH_WORDS = {"enabled", "enable", "create", "install", "use", "deploy"}


def ineffective_values(renderer: Renderer, render: Render, shared: SharedValues) -> Iterator[Finding]:
    """Yield one finding for each cause, at the first key that it affects."""
    case, rendered, release = render
    if not release.source or not release.values:
        return
    if suspects := SuspectFinder(release.source, rendered).suspects():
        suspects = _unused_by(shared.others(case), _unexplained(suspects, release), release)
    groups: dict[object, list[Suspect]] = defaultdict(list)
    for suspect in EffectProbe(renderer, case, rendered).confirm(suspects):
        groups[suspect.reason or suspect.key[0], place_of(suspect.key, release)[0]].append(suspect)
    for group in groups.values():
        keys = _collapsed([suspect.key for suspect in group], release.values)
        verb = "have" if keys[1:] else "has"
        reason = group[0].reason or "the output is the same with other values"
        file, line = place_of(keys[0], release)
        message = f"{listing(map(format_path, keys))} {verb} no effect: {reason}"
        if group[0].is_only_tested:
            message = f"the content of {listing(map(format_path, keys))} is ignored: {reason}"
        yield INEFFECTIVE_VALUE.finding(None, None, message, file=file, line=line)


def _unexplained(suspects: list[Suspect], release: Release) -> list[Suspect]:
    """Drop the keys that another rule reports, that YAML shares, or whose feature the case turns off."""
    assert release.source
    texts = release.values_texts.values()
    said: list[FieldPath] = [
        unused.paths[0] for unused in keys_of(release.source).unknown(release.values, texts)
    ]
    said += [setting.key for setting in release.derived(lost_settings)]
    anchored = anchored_keys(texts)

    def is_aliased(key: FieldPath) -> bool:
        file, line = place_of(key, release)
        return file in release.values_texts and line is None

    return [
        suspect
        for suspect in suspects
        if not any(suspect.key[: len(path)] == path for path in said)
        and anchored.isdisjoint(suspect.key)
        and not is_aliased(suspect.key)
        and not _is_in_disabled_item(suspect.key, release.values)
        and not (suspect.options and _asks_for_less(suspect.key, release.values))
        and not any(_turns_off(each, suspect.key, release.values) for one in suspect.options for each in one)
    ]


def _is_in_disabled_item(key: FieldPath, given: Json) -> bool:
    items = (key[: depth + 1] for depth, step in enumerate(key) if isinstance(step, int))
    return key[-1] != "enabled" and any(dig(given, *item, "enabled") is False for item in items)


def _asks_for_less(key: FieldPath, given: Json) -> bool:
    """Tell whether a key empties a setting or turns a feature off, which is harmless where that is unused."""
    value = dig(given, *key)
    return value in (None, "", [], {}) or (value is False and not _SWITCH_WORDS.isdisjoint(_words(key[-1:])))


def _turns_off(requirement: Requirement, key: FieldPath, given: Json) -> bool:
    """Tell whether the case itself sets a switch to false, and the key is a setting of that feature."""
    (operator, path, _), wanted = requirement
    switch = [key[depth] if step == EACH and key[depth:] else step for depth, step in enumerate(path)]
    if operator not in ("true", "equals") or not wanted or dig(given, *switch) is not False:
        return False
    *parent, name = switch
    feature = _words([name]) - _SWITCH_WORDS
    if not feature:
        return key[: len(parent)] == tuple(parent) or _words(parent[-1:]) <= _words(key)
    return not feature.isdisjoint(_words(key)) or (bool(parent) and key[: len(parent)] == tuple(parent))


def _words(steps: Iterable[str | int]) -> set[str]:
    return {word.lower() for step in steps for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(step))}


def _unused_by(others: Sequence[Case], suspects: list[Suspect], release: Release) -> list[Suspect]:
    """Drop the keys that another case, with the same value, lets a template read."""
    assert release.source
    for other in others:
        if not any(suspect.options for suspect in suspects):
            break
        try:
            given = load_values(other.values).merged
        except HarnessError:
            continue  # That case reports it.
        there = Reachability.of(release.source, given)
        suspects = [
            suspect
            for suspect in suspects
            if dig(given, *suspect.key) != dig(release.values, *suspect.key)
            or not any(map(there.meets, suspect.options))
        ]
    return suspects


def _collapsed(keys: list[FieldPath], given: Json) -> list[FieldPath]:
    """Return the keys, with a map or list in place of its members if they are all among them."""
    among = set(keys)
    others = {key[:end] for key in set_keys(given) if key not in among for end in range(len(key))}
    groups: dict[FieldPath, list[FieldPath]] = defaultdict(list)
    for key in keys:
        top = next(key[:end] for end in range(1, len(key) + 1) if key[:end] not in others)
        groups[top].append(max(top, outside_lists(key), key=len))
    return [tuple(commonprefix(members)) for members in groups.values()]  # noqa: RUF071
