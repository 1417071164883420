"""Defines a setting, which is one choice that a user could make, and a probe, which is a set of them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeAlias

from harness.model import Json
from harness.model.paths import merged
from harness.template.analysis.conditions import EACH, ValuePath
from harness.template.analysis.evaluation import value_at

# Choices outside the values have paths too, so that they are packed and shrunk like the rest.
OUTSIDE = "\0"
RELEASE_NAME = (OUTSIDE, "release")
NAMESPACE = (OUTSIDE, "namespace")
KUBE_MINOR = (OUTSIDE, "minor")
API = (OUTSIDE, "api")

LONGEST_RELEASE_NAME = "a-release-name-of-fifty-three-characters-as-helm-lets"
SHARED_KEY = "example.com/shared"
"""This label or annotation is given to several options at once, on purpose."""


class Trust(IntEnum):
    """A trust level says how likely it is that a user would write a value."""

    DOUBTFUL = 0
    """The value may be used to reach a branch, but never to blame the chart."""
    GUESSED = 1
    """The value has the right shape, but its content may be nonsense."""
    TYPICAL = 2
    """The value comes from the chart's own examples, or is usual for its field."""
    LEGAL = 3
    """The value is a name or text that the chart must cope with wherever it puts it."""
    SWITCH = 4
    """The value is a boolean, or a choice that the chart itself lists."""


@dataclass(frozen=True)
class Setting:
    """A setting is a value for one path, in which EACH means the first item of a list or map."""

    path: ValuePath
    text: str
    trust: Trust = field(compare=False)
    value: Any = field(compare=False)

    @classmethod
    def of(cls, path: ValuePath, value: Any, trust: Trust) -> "Setting":
        return cls(path, json.dumps(value, sort_keys=True), trust, value)


Probe: TypeAlias = frozenset[Setting]


def ordered(settings: Iterable[Setting]) -> list[Setting]:
    return sorted(settings, key=lambda setting: (setting.path, setting.text))


def with_value(values: Any, path: ValuePath, value: Any) -> Any:
    """Return a copy with one value set as a values file would set it, so that maps merge."""
    if not path:
        return merged(values, value) if isinstance(values, dict) and isinstance(value, dict) else value
    step = path[0]
    if step == EACH:
        if not values or not isinstance(values, list | dict):
            return values
        if isinstance(values, list):
            return [with_value(values[0], path[1:], value), *values[1:]]
        step = next(iter(values))
    below = values if isinstance(values, dict) else {}
    return {**below, step: with_value(below.get(step), path[1:], value)}


def overrides_of(probe: Iterable[Setting], defaults: Json) -> Json:
    """Return the content of a values file that makes these settings."""
    overrides: Json = {}
    for setting in sorted(ordered(probe), key=lambda setting: len(setting.path)):
        path = setting.path
        if path[0] == OUTSIDE:
            continue
        if EACH in path:
            outer = path[: path.index(EACH)]
            if not value_at(overrides, outer):
                if not (inherited := value_at(defaults, outer)):
                    continue
                overrides = with_value(overrides, outer, inherited)
        overrides = with_value(overrides, path, setting.value)
    return _changes(overrides, defaults)


def _changes(values: Json, defaults: Json) -> Json:
    """Return the values without those that only repeat a default."""
    changed: Json = {}
    for key, value in values.items():
        default = defaults.get(key)
        if isinstance(value, dict) and isinstance(default, dict):
            if below := _changes(value, default):
                changed[key] = below
        elif key not in defaults or value != default:
            changed[key] = value
    return changed


def related(first: ValuePath, second: ValuePath) -> bool:
    """Return whether one path lies within the other."""
    return all(a == b or EACH in (a, b) for a, b in zip(first, second, strict=False))


def settings_in(values: Json, defaults: Any, at: ValuePath = ()) -> list[Setting]:
    """Return a values file as settings, split as far down as the chart's defaults have keys."""
    settings: list[Setting] = []
    for key, value in values.items():
        default = value_at(defaults, (key,))
        if isinstance(value, dict) and isinstance(default, dict) and default:
            settings += settings_in(value, default, (*at, key))
        elif value != default:
            trust = Trust.SWITCH if isinstance(value, bool) else Trust.TYPICAL
            settings.append(Setting.of((*at, key), value, trust))
    return settings
