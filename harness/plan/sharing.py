"""Finds the cases of a chart that take values from the same place, as those of a matrix do."""

from collections import defaultdict
from collections.abc import Iterable

from harness.model import Case


class SharedValues:
    def __init__(self, cases: Iterable[Case]) -> None:
        self._variants: dict[object, dict[str, Case]] = defaultdict(dict)
        for case in cases:
            for origin in _origins(case):
                self._variants[origin].setdefault(case.variant, case)

    def groups(self, case: Case) -> list[tuple[Case, ...]]:
        """Return, for each file or setting that the case shares, one case of every variant that takes it."""
        found = (self._variants.get(origin, {}) for origin in _origins(case))
        return [tuple(variants.values()) for variants in found if len(variants) > 1]

    def others(self, case: Case) -> list[Case]:
        found = dict.fromkeys(other for group in self.groups(case) for other in group)
        return [other for other in found if other.variant != case.variant]


def _origins(case: Case) -> list[object]:
    values = case.values
    return [(case.chart.label, repr(part)) for part in (*values.files, *values.overrides, *values.arguments)]
