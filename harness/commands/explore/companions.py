"""Finds the options that would supply what a reference misses, and that a user would turn on as well."""

import re
from collections.abc import Iterator

from harness.commands.explore.blame import faulty_value
from harness.commands.explore.builder import ProbeBuilder
from harness.commands.explore.causes import CauseRanker
from harness.commands.explore.settings import Probe, Setting, ordered
from harness.commands.explore.solver import ConditionSolver
from harness.model import Finding
from harness.model.paths import dig_map
from harness.template.analysis.conditions import EACH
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
                if builder.probe not in seen and all(map(self._is_offered, builder.probe - probe)):
                    seen.add(builder.probe)
                    yield builder.probe

    def _is_offered(self, setting: Setting) -> bool:
        """Return whether a setting turns on or fills in an option that values.yaml has, off or empty."""
        parent = dig_map(self._solver.options.defaults, *setting.path[:-1])
        is_blank = EACH in setting.path or not parent.get(setting.path[-1], bool(parent))
        return bool(setting.value) and is_blank
