"""Picks a few probes that together reach the branches that the chart's own cases don't."""

from collections.abc import Mapping, Set

from harness.commands.explore.faults import fault_key
from harness.commands.explore.settings import Probe
from harness.commands.explore.trials import ProbeResult
from harness.model import Severity
from harness.model.coverage import BranchId

MAX_PROPOSALS = 8


def propose(
    outcomes: Mapping[Probe, ProbeResult], base: Probe, wanted: Set[BranchId]
) -> list[tuple[Probe, int]]:
    """Return probes with no more errors than `base`, each with the number of branches that it adds."""

    def errors(outcome: ProbeResult) -> set[object]:
        return {fault_key(finding) for finding in outcome.findings if finding.severity is Severity.ERROR}

    usual = errors(outcomes[base]) if base in outcomes else set()
    clean = {p: o.reached for p, o in outcomes.items() if not o.blocker and errors(o) <= usual}
    missing = set(wanted)
    chosen: list[tuple[Probe, int]] = []
    while clean and len(chosen) < MAX_PROPOSALS:
        best = max(clean, key=lambda probe: (len(clean[probe] & missing), -len(probe)))
        if not (gain := clean.pop(best) & missing):
            break
        chosen.append((best, len(gain)))
        missing -= gain
    return chosen
