"""Runs the search over one chart's values: rounds of goals, then combinations, then random mixes."""

from collections.abc import Sequence
from contextlib import suppress

from harness.commands.explore.blame import is_our_doing
from harness.commands.explore.draft import Constraint
from harness.commands.explore.faults import Fault, Faults
from harness.commands.explore.goals import Goal
from harness.commands.explore.omissions import Omissions
from harness.commands.explore.packing import Packer, Round
from harness.commands.explore.settings import Probe
from harness.commands.explore.suspects import Suspects
from harness.commands.explore.trials import Outcome, OutOfBudget, Trials
from harness.template.analysis.conditions import all_of, any_of, negate

# Fixed, so that the number of jobs does not change what is tried.
_BATCH = 4
# Random mixes end when this share of the budget has brought nothing new.
_PATIENCE = 0.08
_RENDERS_TO_SHRINK = 7


class Search:
    def __init__(
        self,
        packer: Packer,
        suspects: Suspects,
        omissions: Omissions,
        trials: Trials,
        samples: Sequence[Probe],
    ) -> None:
        """Set up a search. `samples` are the chart's own values files, as probes."""
        self.faults = Faults(suspects, omissions, self._render)
        self.obstacle: Outcome | None = None
        """This is the first failed render, if no values were found with which the chart renders."""
        self._packer = packer
        self._suspects = suspects
        self._trials = trials
        self._samples = samples
        self._stoppers: list[Probe] = []

    def run(self) -> None:
        with suppress(OutOfBudget):
            if not self._find_base():
                return
            for goals in self._packer.rounds(self._trials.reached.__contains__):
                self._work_off(goals)
            for sample in self._samples:
                self._try([self._packer.draft(extra=sample).probe])
            self._settle()
            for goals in self._packer.combinations(self._trials.left // 3):
                self._work_off(goals)
            self._settle()
            self._mix()

    def _find_base(self) -> bool:
        """Look for the fewest settings with which the chart renders, and return whether there are any."""
        probe: Probe = frozenset()
        for _ in range(4):
            if not (outcome := self._render(probe)).blocker:
                return self._start_from(probe)
            self.obstacle = self.obstacle or outcome
            if not outcome.refused:
                blocker = outcome.blocker
                if not is_our_doing(blocker, probe):
                    self.faults.blockers.append(Fault(blocker, probe))
                self._packer.constraints.append(Constraint(negate(self._suspects.way_in(blocker))))
            if probe == (probe := self._packer.draft().probe):
                break
        working = next((sample for sample in self._samples if not self._render(sample).blocker), None)
        return working is not None and self._start_from(working)

    def _start_from(self, base: Probe) -> bool:
        self.obstacle = None
        self.faults.base = base
        self._packer.start_from(base)
        return True

    def _work_off(self, goals: Round) -> None:
        # One at a time while probes fail: the others in a batch would mostly fail alike.
        size = 1
        while batch := [packed for _ in range(size) if (packed := self._packer.pack(goals))]:
            blocked = self._try([probe for probe, _ in batch])
            again: list[Goal] = [goal for probe, met in batch if probe in blocked for goal in met]
            goals.waiting[:0] = again
            size = 1 if blocked else _BATCH

    def _mix(self) -> None:
        quiet = 0
        while quiet < _PATIENCE * self._trials.budget:
            before = len(self.faults), len(self._trials.reached)
            self._try([self._packer.mix() for _ in range(_BATCH)])
            self._settle()
            quiet = quiet + _BATCH if before == (len(self.faults), len(self._trials.reached)) else 0

    def _try(self, probes: list[Probe]) -> list[Probe]:
        """Render probes and return the new ones that failed. Their causes are avoided from now on."""
        while self.faults.waiting() * _RENDERS_TO_SHRINK >= self._trials.left > 0:
            self.faults.settle_one()
        new = [probe for probe in dict.fromkeys(probes) if probe not in self._trials.outcomes]
        self._trials.run(new, self.faults.observe)
        blocked = [probe for probe in new if self._trials.outcomes[probe].blocker]
        known = len(self._stoppers)
        for probe in blocked:
            if not any(stopper <= probe for stopper in self._stoppers[known:]):
                self._avoid(probe)
        return blocked

    def _avoid(self, probe: Probe) -> None:
        needed = self.faults.settle_blocker(probe)
        blocker = self._render(self.faults.base | needed).blocker
        assert blocker
        # At first only the failing line is avoided, so that what else lies behind these settings is reached.
        guard = needed in self._stoppers or self._suspects.guard_of_line(blocker.file, blocker.line)
        way_round = negate(guard)
        if needed not in self._stoppers and (blanks := self.faults.blanks(blocker, needed)):
            way_round = any_of((all_of(blanks), way_round))
        self._packer.constraints.append(Constraint(way_round, needed))
        self._stoppers.append(needed)

    def _settle(self) -> None:
        while self.faults.waiting():
            self.faults.settle_one()

    def _render(self, probe: Probe) -> Outcome:
        self._trials.run([probe], self.faults.observe)
        return self._trials.outcomes[probe]
