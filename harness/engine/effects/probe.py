"""Decides whether the values of a render have an effect, by rendering it without them and with others."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from harness.helm.renderer import Renderer
from harness.model import FieldPath, Json, RenderRequest, RenderResult, Values
from harness.model.paths import dig
from harness.model.render import FailureKind
from harness.model.values import Override
from harness.snapshot.deterministic import make_repeatable
from harness.template.analysis.suspects import Suspect
from harness.template.analysis.use_index import use_index

MAX_RENDERS = 12
_MAX_OTHER_VALUES = 4
_REMOVED = object()

_repeatable = lru_cache(maxsize=2)(make_repeatable)


class _Undecided(Exception):
    """The limit on renders is reached, or Helm was stopped."""


class EffectProbe:
    """Changes many keys in one render, and halves a group only if the output changes."""

    def __init__(
        self,
        renderer: Renderer,
        request: RenderRequest,
        rendered: RenderResult,
        limit: int = MAX_RENDERS,
        *,
        with_notes: bool = True,
    ) -> None:
        """Set up a probe. `rendered` is the request's successful result, and `limit` caps the renders."""
        assert rendered.source
        self._renderer, self._request, self._rendered = renderer, request, rendered
        self._source = rendered.source
        self._renders_left = limit
        self._with_notes = with_notes

    def confirm(self, suspects: Collection[Suspect]) -> list[Suspect]:
        """Return the suspects that prove to have no effect."""
        trials = {
            key: ([] if is_only_tested else [_REMOVED]) + (self._other_values(key) if is_read else [])
            for key, _, _, is_read, is_only_tested in sorted(suspects, key=lambda suspect: suspect.is_read)
        }
        verdicts = self._try(trials)
        return [suspect for suspect in suspects if verdicts.get(suspect.key) is False]

    def judge(self, keys: Iterable[FieldPath]) -> dict[FieldPath, bool]:
        """Tell for each key whether it has an effect. Keys that the limit leaves undecided are absent.

        A key has none if the output is the same without it, and with other values in its place.
        """
        return self._try({key: [_REMOVED, *self._other_values(key)] for key in keys})

    def judge_removal(self, keys: Iterable[FieldPath]) -> dict[FieldPath, bool]:
        """Tell for each key or map whether the output is another without it."""
        return self._try({key: [_REMOVED] for key in keys})

    def _try(self, trials: dict[FieldPath, list[Any]]) -> dict[FieldPath, bool]:
        """Tell for each key whether any of its stand-in values changes the output."""
        verdicts: dict[FieldPath, bool] = {}
        while trials:
            changes: dict[FieldPath, bool] = {}
            try:
                self._bisect({key: values.pop(0) for key, values in trials.items()}, {}, changes)
            except _Undecided:
                self._renders_left = 0
            verdicts |= {key: changed for key, changed in changes.items() if changed or not trials[key]}
            trials = {key: trials[key] for key in changes if key not in verdicts}
        return verdicts

    def _bisect(
        self,
        edits: dict[FieldPath, Any],
        harmless: dict[FieldPath, Any],
        changes: dict[FieldPath, bool],
        known_to_change: bool = False,
    ) -> bool:
        """Record which edits change the output, and tell whether any does.

        Harmless edits stay in later renders, so of two values that stand in for each other one is kept.
        """
        if not known_to_change and self._output(_edited(self._given, harmless | edits)) == self._baseline:
            harmless |= edits
            changes |= dict.fromkeys(edits, False)
            return False
        items = list(edits.items())
        if half := len(items) // 2:
            first_changes = self._bisect(dict(items[:half]), harmless, changes)
            self._bisect(dict(items[half:]), harmless, changes, known_to_change=not first_changes)
        else:
            changes |= dict.fromkeys(edits, True)
        return True

    def _other_values(self, key: FieldPath) -> list[Any]:
        value = dig(self._given, *key)
        if value is None or isinstance(value, dict):
            return []
        if isinstance(value, bool):
            return [not value]
        compared = use_index(self._source).compared_with(key)
        if isinstance(value, list):
            return [[*value, *compared, "other"]]
        others = [value + 1, 0] if isinstance(value, int | float) else [f"other{value}"]
        return [other for other in (*others, *compared) if other != value][:_MAX_OTHER_VALUES]

    @property
    def _given(self) -> Json:
        return self._rendered.values.merged

    @cached_property
    def _baseline(self) -> object:
        # --set makes integers, where the file that a probe passes makes floats.
        is_comparable = _repeatable(self._source) is self._source and not self._request.values.arguments
        if (
            output := self._output_of(self._rendered) if is_comparable else self._output(self._given)
        ) is None:
            raise _Undecided
        return output

    def _output(self, values: Json) -> object:
        if self._renders_left <= 0:
            raise _Undecided
        self._renders_left -= 1
        request = replace(
            self._request,
            values=Values(overrides=(Override((), values),), skips_schema=self._request.values.skips_schema),
        )
        rendered = self._renderer.render(request, _repeatable(self._source))
        if rendered.failure and rendered.failure.kind is not FailureKind.HELM:
            raise _Undecided
        return self._output_of(rendered)

    def _output_of(self, rendered: RenderResult) -> object:
        notes = rendered.notes_text if self._with_notes else None
        return None if rendered.failure else (sorted(rendered.outputs), notes)


def without_keys(values: Json, keys: Iterable[FieldPath]) -> Json:
    """Return a copy of the values without these keys."""
    return _edited(values, dict.fromkeys(keys, _REMOVED))


def _edited(values: Json, edits: Mapping[FieldPath, Any]) -> Json:
    """Return a copy with keys replaced or removed. A map that loses its last key goes too."""
    copy: Json = json.loads(json.dumps(values))  # Unlike deepcopy, this parts an alias from its anchor.
    for key, value in edits.items():
        if value is not _REMOVED:
            dig(copy, *key[:-1])[key[-1]] = value
            continue
        for depth in reversed(range(len(key))):
            parent = dig(copy, *key[:depth])
            if not isinstance(parent, dict):
                break
            parent.pop(key[depth], None)
            if parent:
                break
    return copy
