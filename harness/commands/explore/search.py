"""Runs the search over one chart's values: rounds of goals, then combinations, then random mixes."""

from collections.abc import Sequence

from harness.commands.explore.blame import is_caused_by_generated_input
from harness.commands.explore.builder import Constraint
from harness.commands.explore.causes import CauseRanker
from harness.commands.explore.companions import CompanionFinder
from harness.commands.explore.faults import FaultTracker, FoundFault
from harness.commands.explore.goals import Goal
from harness.commands.explore.omissions import OmissionFinder
from harness.commands.explore.planner import ProbePlanner, Round
from harness.commands.explore.runner import OutOfBudget, ProbeResult, ProbeRunner
from harness.commands.explore.settings import Probe
from harness.commands.explore.solver import OutOfSteps
from harness.template.analysis.conditions import all_of, any_of, negate

# Fixed, so that the number of jobs does not change what is tried.
_BATCH = 4
# Random mixes end when this share of the budget has brought nothing new.
_PATIENCE = 0.08
_RENDERS_TO_SHRINK = 7


class Search:
    def __init__(
        self,
        planner: ProbePlanner,
        ranker: CauseRanker,
        omissions: OmissionFinder,
        companions: CompanionFinder,
        runner: ProbeRunner,
        samples: Sequence[Probe],
    ) -> None:
        """Set up a search. `samples` are the chart's own values files, as probes."""
        self.faults = FaultTracker(ranker, omissions, companions, self._render)
        self.obstacle: ProbeResult | None = None
        """This is the first failed render, if no values were found with which the chart renders."""
        self._planner = planner
        self._ranker = ranker
        self._runner = runner
        self._samples = samples
        self._stoppers: list[Probe] = []

    def run(self) -> None:
        try:
            has_base = self._find_base()
            self.faults.forget_stopped()
            if not has_base:
                return
            for goals in self._planner.rounds(self._runner.reached.__contains__):
                self._run_round(goals)
            for sample in self._samples:
                self._try([self._planner.builder(extra=sample).probe])
            self._shrink()
            for goals in self._planner.combinations(self._runner.left // 3):
                self._run_round(goals)
            self._shrink()
            self._mix()
            self.faults.forget_stopped()
        except OutOfSteps:
            self._runner.stopped_by = "the limit on steps for solving its conditions"
        except OutOfBudget:
            pass

    def _find_base(self) -> bool:
        """Look for the fewest settings with which the chart renders, and return whether there are any."""
        probe: Probe = frozenset()
        for _ in range(4):
            if not (outcome := self._render(probe)).blocker:
                return self._start_from(probe)
            self.obstacle = self.obstacle or outcome
            if not outcome.refused:
                blocker = outcome.blocker
                if not is_caused_by_generated_input(blocker, probe):
                    self.faults.blockers.append(FoundFault(blocker, probe))
                self._planner.constraints.append(Constraint(negate(self._ranker.guard_of_finding(blocker))))
            if probe == (probe := self._planner.builder().probe):
                break
        working = next((sample for sample in self._samples if not self._render(sample).blocker), None)
        return working is not None and self._start_from(working)

    def _start_from(self, base: Probe) -> bool:
        self.obstacle = None
        self.faults.base = base
        self._planner.start_from(base)
        return True

    def _run_round(self, goals: Round) -> None:
        # One at a time while probes fail: the others in a batch would mostly fail alike.
        size = 1
        while batch := [packed for _ in range(size) if (packed := self._planner.pack(goals))]:
            blocked = self._try([probe for probe, _ in batch])
            again: list[Goal] = [goal for probe, met in batch if probe in blocked for goal in met]
            goals.waiting[:0] = again
            size = 1 if blocked else _BATCH

    def _mix(self) -> None:
        quiet = 0
        while quiet < _PATIENCE * self._runner.budget:
            before = len(self.faults), len(self._runner.reached)
            self._try([self._planner.mix() for _ in range(_BATCH)])
            self._shrink()
            quiet = quiet + _BATCH if before == (len(self.faults), len(self._runner.reached)) else 0

    def _try(self, probes: list[Probe]) -> list[Probe]:
        """Render probes and return the new ones that failed. Their causes are avoided from now on."""
        while self.faults.waiting() * _RENDERS_TO_SHRINK >= self._runner.left > 0:
            self.faults.shrink_next()
        new = [probe for probe in dict.fromkeys(probes) if probe not in self._runner.outcomes]
        self._runner.run(new, self.faults.observe)
        blocked = [probe for probe in new if self._runner.outcomes[probe].blocker]
        known = len(self._stoppers)
        for probe in blocked:
            if not any(stopper <= probe for stopper in self._stoppers[known:]):
                self._avoid(probe)
        return blocked

    def _avoid(self, probe: Probe) -> None:
        needed = self.faults.shrink_blocker(probe)
        blocker = self._render(self.faults.base | needed).blocker
        assert blocker
        # At first only the failing line is avoided, so that what else lies behind these settings is reached.
        guard = needed in self._stoppers or self._ranker.guard_of_line(blocker.file, blocker.line)
        way_round = negate(guard)
        if needed not in self._stoppers and (blanks := self.faults.blanks(blocker, needed)):
            way_round = any_of((all_of(blanks), way_round))
        self._planner.constraints.append(Constraint(way_round, needed))
        self._stoppers.append(needed)

    def _shrink(self) -> None:
        while self.faults.waiting():
            self.faults.shrink_next()

    def _render(self, probe: Probe) -> ProbeResult:
        self._runner.run([probe], self.faults.observe)
        return self._runner.outcomes[probe]
