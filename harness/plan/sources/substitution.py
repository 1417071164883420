"""Fills in the `${VAR}` of Flux's post-build substitution."""

import re
from collections.abc import Mapping
from typing import Any

from harness.gocompat.scalars import resolve
from harness.model.case import STAND_IN

_VARIABLE = re.compile(r"\$(\$)|\$\{([A-Za-z_]\w*)(?:(:?[-=])([^{}]*)|([^{}]*))\}")


class Substitution:
    """Replaces variables in data. One that isn't known gets a stand-in that is valid in most places."""

    def __init__(self, variables: Mapping[str, str], *, complete: bool) -> None:
        """Set the variables. If `complete`, the cluster can add no others, so defaults apply."""
        self.unknown: dict[str, None] = {}
        self._variables, self._complete = variables, complete

    def apply(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._text(key): self.apply(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(self.apply, value)]
        if not isinstance(value, str):
            return value
        # Flux substitutes in YAML text, so `replicas: ${COUNT}` gives a number.
        whole = _VARIABLE.fullmatch(value)
        return resolve(self._text(value)) if whole and not whole[1] else self._text(value)

    def _text(self, text: str) -> str:
        return _VARIABLE.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        dollar, name, operator, default, function = match.groups()
        if dollar:
            return "$"
        known = self._variables.get(name)
        if known is not None and not function and (known or not operator):
            return known
        if operator:
            if not self._complete and known is None:
                self.unknown[f"${{{name}}}"] = None
            return str(default)
        self.unknown[f"${{{name}}}"] = None
        return stand_in(name)


def stand_in(name: str) -> str:
    """Return a word for a value that is not known. It is a valid DNS label."""
    return STAND_IN + re.sub(r"[^a-z0-9]+", "-", name.lower())[:30].strip("-")
