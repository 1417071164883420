"""Finds the options that have no effect although every condition around their use is met."""

from collections.abc import Iterator, Mapping

from harness.commands.explore.planner import ProbePlanner
from harness.commands.explore.runner import ProbeResult
from harness.commands.explore.settings import Probe, Setting, Trust
from harness.template.analysis.conditions import ValuePath
from harness.template.analysis.records import TagSite
from harness.template.analysis.suspects import set_keys

# Each takes a few renders beyond the budget to confirm.
_MAX_CONFIRMED = 8


def idle_probes(
    planner: ProbePlanner, outcomes: Mapping[Probe, ProbeResult]
) -> Iterator[tuple[Probe, TagSite]]:
    """Yield a small probe and a tag for each option that was idle in a render and never took effect."""
    idle: dict[ValuePath, Setting] = {}
    effective: set[ValuePath] = set()
    for probe, outcome in outcomes.items():
        for setting in () if outcome.blocker else probe & planner.samples:
            keys = set(set_keys(setting.value, setting.path))
            # A switch that is turned on may only be one of several that lead to the same branch.
            if keys <= outcome.idle and setting.trust >= Trust.TYPICAL and setting.value is not True:
                idle.setdefault(setting.path, setting)
            elif not keys <= outcome.suspected:
                effective.add(setting.path)
    for path in sorted(idle.keys() - effective)[:_MAX_CONFIRMED]:
        if smallest := planner.smallest_probe(idle[path]):
            yield smallest, planner.options.known[path].uses[-1].site
