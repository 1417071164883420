"""What policies and assertions share: CEL that must hold for everything that a `match` selects."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from harness.model import FieldPath, Json, Release
from harness.policy.matching import Match

if TYPE_CHECKING:
    from harness.policy.violations import Violation


class CelRequirement:
    """An entry of a policy file. CEL is not even imported until something matches."""

    def __init__(self, entry: Json) -> None:
        self.entry = entry
        self.match = Match(entry.get("match") or {})

    def problems(self) -> Iterator[tuple[FieldPath, str]]:
        """Each part of the entry that can't work, and why."""
        from harness.policy.compiling import compile_errors

        if key := self.match.conflict():
            yield ("match", key), f"match: {key!r} does not go with the scope {self.match.scope!r}"
        yield from compile_errors(self.entry, self.match.scope)

    def violations(self, release: Release) -> Iterator["Violation"]:
        if selected := self.match.select(release):
            from harness.policy.violations import find_violations

            yield from find_violations(self.entry, self.match.scope, selected, release)
