"""Finds the options that would supply what a reference misses, and that a user would turn on as well."""

import re
from collections.abc import Iterator

from harness.commands.explore.blame import faulty_value
from harness.commands.explore.builder import ProbeBuilder
from harness.commands.explore.causes import CauseRanker
from harness.commands.explore.settings import Probe, Setting, ordered
from harness.commands.explore.solver import ConditionSolver
from harness.model import Finding, Severity
from harness.model.paths import dig_map
from harness.template.analysis.usage import ValuesUsage

_DECLARATION = re.compile(r"""[ -]*(kind|name): *["']?([\w.-]+)["']?\s*""")


class CompanionFinder:
    def __init__(self, usage: ValuesUsage, solver: ConditionSolver, ranker: CauseRanker) -> None:
        self._solver, self._ranker = solver, ranker
        self._declarations = [
            (chart.label_of(name), number, match[1], match[2])
            for chart, _, _ in usage.members
            for name in chart.templates
            for number, line in enumerate(chart.text(name).split("\n"), 1)
            if (match := _DECLARATION.fullmatch(line))
        ]

    def probes(self, finding: Finding, probe: Probe) -> Iterator[Probe]:
        """Yield the probe with each set of options that writes an object of the missed kind, or its name."""
        if not finding.rule.startswith(("ref/", "rbac/missing")) or not all(s.value for s in probe):
            return
        missed = {"kind": set(re.findall(r"\w+", finding.message)), "name": [faulty_value(finding)]}
        seen = {probe}
        for file, line, field, text in self._declarations:
            if text in missed[field]:
                builder = ProbeBuilder(self._solver, (), ordered(probe))
                builder.add(self._ranker.guard_of_line(file, line))
                added = builder.probe - probe
                if builder.probe not in seen and all(self._is_offered(each, finding) for each in added):
                    seen.add(builder.probe)
                    yield builder.probe

    def _is_offered(self, setting: Setting, finding: Finding) -> bool:
        """Return whether a setting turns on or fills in an option of values.yaml, or picks another mode."""
        parent, key = dig_map(self._solver.options.defaults, *setting.path[:-1]), setting.path[-1]
        is_declared = key in parent or not parent
        # An error is a reference that misses an object which is there, and the mode is no excuse for that.
        return (
            bool(setting.value)
            and is_declared
            and (not parent.get(key) or finding.severity is Severity.WARNING)
        )
