"""Decides which values to render next. Goals that do not conflict share one render."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from harness.commands.explore.builder import ProbeBuilder
from harness.commands.explore.edges import node_port_samples, shared_key_samples
from harness.commands.explore.goals import (
    Goal,
    alternative_goals,
    branch_goals,
    demands,
    identity_settings,
    value_goals,
)
from harness.commands.explore.settings import KUBE_MINOR, Probe, Setting, Trust, ordered
from harness.commands.explore.solver import ConditionSolver
from harness.model.coverage import BranchId
from harness.template.analysis.usage import ValuesUsage

_FEWEST_SETTINGS = 24
_PROBES_FOR_VALUES = 14
_PROBES_FOR_OFF = 6
_MISSES_BEFORE_CLOSING = 150


@dataclass
class Round:
    """A round holds goals that are yet to be rendered, and limits what may be set to meet them."""

    waiting: list[Goal]
    floor: Trust
    size: int
    """A probe is full with this many settings."""
    versions: bool = False
    besides: Sequence[Goal] = ()
    """These goals are added to each probe, as far as they fit."""


class ProbePlanner:
    def __init__(self, usage: ValuesUsage, solver: ConditionSolver, minors: Iterable[int], seed: int) -> None:
        """Plan probes for a chart. Every object is also to be seen on the Kubernetes versions in `minors`."""
        self.constraints = demands(usage, solver.options)
        self._versions = [Setting.of(KUBE_MINOR, minor, Trust.SWITCH) for minor in minors]
        self.base: Probe = frozenset()
        self._solver, self.options = solver, solver.options
        self._source = usage.members[0].chart
        self._identities = identity_settings(usage.members[0].chart.name, solver.options, solver.samples)
        self._found_switches: dict[Probe, Goal] | None = None
        self._random = Random(seed)
        self._branches = branch_goals(usage)
        self._values = value_goals(solver.options, solver.samples)
        self.samples = frozenset(goal.setting for goal in self._values if goal.setting)
        self._size = max(_FEWEST_SETTINGS, len(self.samples) // _PROBES_FOR_VALUES)

    def start_from(self, base: Probe) -> None:
        """Build on settings with which the chart renders, and drop the constraints that they disprove."""
        self.base = base
        builder = ProbeBuilder(self._solver, (), base)
        self.constraints = [demand for demand in self.constraints if builder.holds(demand.holds) is not False]

    def builder(self, floor: Trust = Trust.DOUBTFUL, extra: Iterable[Setting] = ()) -> ProbeBuilder:
        builder = ProbeBuilder(self._solver, self.constraints, (*ordered(self.base), *ordered(extra)))
        builder.meet_constraints()
        builder.floor = floor
        return builder

    def rounds(self, is_reached: Callable[[BranchId | None], bool]) -> Iterator[Round]:
        """Yield rounds that try each goal once, the most trusted first. Each depends on the one before."""

        def values(*trusts: Trust) -> list[Goal]:
            return [goal for goal in self._values if goal.setting and goal.setting.trust in trusts]

        def missed() -> list[Goal]:
            return [goal for goal in self._branches if not is_reached(goal.branch)]

        _, switching_on = self._switches()
        yield Round([*switching_on], Trust.SWITCH, self._size)
        yield Round([*missed(), *values(Trust.SWITCH)], Trust.SWITCH, self._size)
        yield Round([*values(Trust.TYPICAL), *missed()], Trust.TYPICAL, self._size)
        for setting in (*self._identities, *self._versions):
            yield Round(
                [Goal(goal.condition, setting) for goal in (Goal(True), *switching_on)], Trust.LEGAL, 999
            )
        for sample in node_port_samples(self._solver.options):
            yield Round([Goal(True, sample)], Trust.LEGAL, 1, besides=switching_on)
        for goals in alternative_goals(self._source, self._solver.samples):
            yield Round(goals, Trust.GUESSED, 999)
        yield Round(values(Trust.LEGAL), Trust.GUESSED, self._size)
        yield Round([*values(Trust.GUESSED), *self._needing_guesses(), *missed()], Trust.GUESSED, self._size)
        yield Round(missed(), Trust.SWITCH, self._size, versions=True)
        yield Round(missed(), Trust.DOUBTFUL, self._size, versions=True)
        yield Round(self._shuffled(missed()), Trust.DOUBTFUL, self._size // 4, versions=True)

    def combinations(self, renders: int) -> Iterator[Round]:
        """Yield rounds for faults that one option causes or hides in another, within about `renders`."""
        switches, switching_on = self._switches()
        settings = dict.fromkeys(goal.setting for goal in self._values if goal.setting)
        trusted = [
            Goal(True, s) for s in settings if s.trust >= Trust.TYPICAL and not isinstance(s.value, bool)
        ]
        switching_off = [goal for goal in switches if goal not in switching_on]
        yield Round(trusted, Trust.TYPICAL, 2 * self._size, besides=switching_on)
        # A user's list often stands beside items that the chart adds under a switch.
        lists = [Goal(True, s) for s in settings if s.trust is Trust.GUESSED and isinstance(s.value, list)]
        yield Round(lists, Trust.GUESSED, 2 * self._size, besides=switching_on)
        shared = [Goal(True, sample) for sample in shared_key_samples(self._solver.options)]
        yield Round(shared if shared[1:] else [], Trust.LEGAL, 999, besides=switching_on)
        yield Round(
            switching_off, Trust.SWITCH, len(switching_off) // _PROBES_FOR_OFF + 1, besides=switching_on
        )
        yield Round(self._shuffled(switches), Trust.SWITCH, len(switches) // max(renders, 1) + 1)

    def smallest_probe(self, setting: Setting) -> Probe | None:
        """Return a probe with a sample and no more than what lets a template use it."""
        for goal in self._values:
            if goal.setting == setting and (builder := self.builder(Trust.TYPICAL)).add(
                goal.condition, setting
            ):
                return builder.probe
        return None

    def mix(self) -> Probe:
        """Return a random mix of switches and values, for faults that need two unrelated options."""
        builder = self.builder(Trust.TYPICAL)
        switches, switching_on = self._switches()
        trusted = [goal for goal in self._values if goal.setting and goal.setting.trust >= Trust.TYPICAL]
        choices = [goal for goal in trusted if goal.setting and goal.setting.trust is Trust.SWITCH]
        goals = [
            *self._some([*switching_on, *choices], 0.4),
            *self._some(switches, 0.1),
            *self._some(trusted, min(0.25, self._size / (len(trusted) + 1))),
        ]
        for goal in self._shuffled(goals):
            builder.add(goal.condition, goal.setting)
        return builder.probe

    def pack(self, round: Round) -> tuple[Probe, list[Goal]] | None:
        """Return the next probe of a round with the goals that it meets, or None if no more can be met."""
        builder = self.builder(round.floor)
        builder.may_change_version = round.versions
        start = len(builder)
        met: list[Goal] = []
        later: list[Goal] = []
        for index, goal in enumerate(round.waiting):
            if len(builder) - start >= round.size or len(later) >= _MISSES_BEFORE_CLOSING:
                later += round.waiting[index:]
                break
            if builder.add(goal.condition, goal.setting):
                met.append(goal)
            elif met:
                later.append(goal)
        round.waiting = later
        builder.floor = Trust.SWITCH
        for goal in round.besides if met else ():
            builder.add(goal.condition)
        return (builder.probe, met) if met else None

    def _switches(self) -> tuple[list[Goal], list[Goal]]:
        """Return a goal for each set of switches that reaches a branch, and those that turn one on."""
        if self._found_switches is None:
            self._found_switches = {}
            start = self.builder().probe
            for goal in self._branches:
                builder = self.builder(Trust.SWITCH)
                if builder.add(goal.condition) and builder.probe != start:
                    self._found_switches.setdefault(builder.probe - start, goal)
        found = self._found_switches
        return list(found.values()), [goal for probe, goal in found.items() if any(s.value for s in probe)]

    def _needing_guesses(self) -> list[Goal]:
        """Return the goals for trusted values that only take effect beside a guessed one."""
        return [
            goal
            for goal in self._values
            if goal.setting and goal.setting.trust >= Trust.TYPICAL
            if not self.builder(Trust.TYPICAL).add(goal.condition, goal.setting)
        ]

    def _some(self, goals: list[Goal], share: float) -> list[Goal]:
        return [goal for goal in goals if self._random.random() < share]

    def _shuffled(self, goals: list[Goal]) -> list[Goal]:
        return self._random.sample(goals, len(goals))
