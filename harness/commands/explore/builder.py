"""Builds one probe (a set of values to render) by satisfying conditions one after another."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from harness.commands.explore.settings import KUBE_MINOR, Probe, Setting, Trust, related, with_value
from harness.commands.explore.solver import ConditionSolver
from harness.template.analysis.conditions import Condition, Fact, Junction, Not, ValuePath, terms
from harness.template.analysis.evaluation import evaluate, value_at


class Constraint(NamedTuple):
    """A constraint says that `holds` must be true of every probe that has all the settings in `when`."""

    holds: Condition
    when: Probe = frozenset()


class _State(NamedTuple):
    values: Any
    settings: dict[ValuePath, Setting]
    relied_on: int


class ProbeBuilder:
    def __init__(
        self, solver: ConditionSolver, constraints: Sequence[Constraint], base: Iterable[Setting] = ()
    ) -> None:
        self._solver = solver
        self._constraints = constraints
        self.values: Any = solver.options.defaults
        self._settings: dict[ValuePath, Setting] = {}
        self._relied_on: dict[Fact, bool] = {}
        self.floor = Trust.DOUBTFUL
        """This is the least trust that a new setting may have."""
        self.may_change_version = False
        for setting in base:
            self._put(setting)

    @property
    def probe(self) -> Probe:
        return frozenset(self._settings.values())

    def __len__(self) -> int:
        return len(self._settings)

    def add(self, condition: Condition, setting: Setting | None = None) -> bool:
        """Make a condition hold, with a setting in place and the chart's demands met, or change nothing."""
        before = self._save()
        met = (setting is None or self._pin(setting)) and self._meet(condition, True)
        if met and (self._settings is before.settings or self.meet_constraints()):
            return True
        self._restore(before)
        return False

    def meet_constraints(self) -> bool:
        floor, self.floor = self.floor, min(self.floor, Trust.GUESSED)
        try:
            for _ in range(4):
                probe = self.probe
                broken = [c for c in self._constraints if c.when <= probe and self.holds(c.holds) is False]
                if not broken:
                    return True
                if not all(self._meet(constraint.holds, True) for constraint in broken):
                    break
            return False
        finally:
            self.floor = floor

    def holds(self, condition: Condition) -> bool | None:
        return evaluate(condition, lambda fact: self._solver.answer(fact, self.values))

    def _meet(self, condition: Condition, wanted: bool) -> bool:
        if isinstance(condition, Fact):
            return self._meet_fact(condition, wanted)
        if isinstance(condition, Not):
            return self._meet(condition.part, not wanted)
        if not isinstance(condition, Junction):
            return condition is wanted
        if condition.every is wanted:
            # What leaves no choice goes first, so that no choice stands in its way.
            return all(self._meet(*term) for term in terms(condition, wanted))
        effort = {wanted: 0, not wanted: 1, None: 2}
        before = self._save()
        for part in sorted(condition.parts, key=lambda part: effort[self.holds(part)]):
            if self._meet(part, wanted):
                return True
            self._restore(before)
        return False

    def _meet_fact(self, fact: Fact, wanted: bool) -> bool:
        if fact in self._relied_on:
            return self._relied_on[fact] is wanted
        if not self._fill(self._solver.containers(fact.path, self.values)):
            return False
        answer = self._solver.answer(fact, self.values)
        if answer is None:
            return True
        if answer is not wanted and not self._change(fact, wanted):
            return False
        self._relied_on[fact] = wanted
        return True

    def _change(self, fact: Fact, wanted: bool) -> bool:
        if not self._fill(self._solver.empty_parents(fact.path, self.values)):
            return False
        done = self._solver.answer(fact, self.values) is wanted
        return done or any(map(self._try, self._solver.changes(fact, wanted)))

    def _fill(self, paths: list[ValuePath]) -> bool:
        return all(self._meet_fact(Fact("true", path), True) for path in paths)

    def _pin(self, setting: Setting) -> bool:
        if self._settings.get(setting.path) == setting:
            return True
        path, solver = setting.path, self._solver
        return self._fill(
            solver.containers(path, self.values) + solver.empty_parents(path, self.values)
        ) and self._try(setting)

    def _try(self, setting: Setting) -> bool:
        path = setting.path
        unasked_version = path == KUBE_MINOR and setting.trust < Trust.SWITCH
        if not self.may_change_version if unasked_version else setting.trust < self.floor:
            return False
        if any(len(path) <= len(other) and related(path, other) for other in self._settings):
            return False
        # The keys of an awkward map only make sense together.
        whole = self._settings.get(path[:-1])
        if whole and whole.trust is Trust.LEGAL and value_at(whole.value, path[-1:]) is not None:
            return False
        before = self._save()
        self._put(setting)
        for fact, answer in self._relied_on.items():
            if (not fact.path or fact.path[0] == path[0]) and self._solver.answer(
                fact, self.values
            ) is not answer:
                self._restore(before)
                return False
        return True

    def _put(self, setting: Setting) -> None:
        self.values = with_value(self.values, setting.path, setting.value)
        self._settings = {**self._settings, setting.path: setting}

    def _save(self) -> _State:
        return _State(self.values, self._settings, len(self._relied_on))

    def _restore(self, state: _State) -> None:
        self.values, self._settings = state.values, state.settings
        while len(self._relied_on) > state.relied_on:
            self._relied_on.popitem()
