"""Works out which tags of a chart run under given values, and what keeps the others from running."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from harness.chart.tree import enabled_tree, final_values
from harness.model import ChartSource, Json
from harness.model.paths import dig
from harness.template.analysis.conditions import (
    EACH,
    Condition,
    Fact,
    Junction,
    Not,
    ValuePath,
    describe,
    dotted,
    negate,
)
from harness.template.analysis.evaluation import evaluate, is_true_of
from harness.template.analysis.records import Invocation, TagSite
from harness.template.analysis.usage import switches

MAX_OPTIONS = 6


class Requirement(NamedTuple):
    fact: Fact
    wanted: bool


Option: TypeAlias = frozenset[Requirement]
"""An option lists the answers that must all change for a tag to run."""


class Reachability:
    """Evaluates guards on final values. An answer is None where the values alone do not decide it."""

    def __init__(
        self,
        values: Json,
        switched_on: frozenset[ValuePath] = frozenset(),
        serves: Callable[[str], bool] | None = None,
    ) -> None:
        """`switched_on` holds the unset conditions of enabled subcharts. `serves` looks up an API."""
        self.values = values
        self.switched_on = switched_on
        self._serves = serves
        self._answer = cache(self._answer_to)
        self._frames: dict[Invocation, bool | None] = {}
        self._frame_options: dict[Invocation, list[Option]] = {}

    @classmethod
    def of(cls, source: ChartSource, given: Json) -> "Reachability":
        """Return the reachability of a chart's tags when the user passes `given`."""
        tree = enabled_tree(source, given)
        values = final_values(tree, given)
        paths = (
            path
            for node in tree.walk()
            for child in node.children
            if child.dependency
            for path in switches(child.dependency, node.scope)
        )
        return cls(values, frozenset(path for path in paths if dig(values, *path) is None))

    def serving(self, serves: Callable[[str], bool]) -> "Reachability":
        """Return the reachability on a cluster whose APIs `serves` looks up."""
        return Reachability(self.values, self.switched_on, serves)

    def meets(self, option: Option) -> bool:
        return all(self.holds(fact) in (wanted, None) for fact, wanted in option)

    def holds(self, condition: Condition) -> bool | None:
        return evaluate(condition, self._answer)

    def runs(self, site: TagSite) -> bool | None:
        if (local := self.holds(site.local_guard)) is False:
            return False
        return self._is_called(site.frame) and local

    def options(self, site: TagSite) -> list[Option]:
        """Return the smallest changes that would let a tag run: none if nothing would."""
        return _combined([self._options_to_call(site.frame), self._options(site.local_guard, True)])

    def in_words(self, option: Option) -> str:
        return " and ".join(sorted(map(self._requirement_in_words, option)))

    def _requirement_in_words(self, requirement: Requirement) -> str:
        fact, wanted = requirement
        if fact.operator != "true":
            return " and ".join(describe(fact if wanted else negate(fact)))
        states = ("false", "true") if isinstance(dig(self.values, *fact.path), bool) else ("empty", "set")
        return f"{dotted(fact.path)} is {states[wanted]}"

    def _answer_to(self, fact: Fact) -> bool | None:
        if fact.operator == "api" and self._serves:
            return self._serves(fact.operand)
        if fact.operator == "true" and fact.path in self.switched_on:
            return True
        answers = {is_true_of(fact, value) for value in _values_at(self.values, fact.path) or [None]}
        return answers.pop() if len(answers) == 1 else None

    def _is_called(self, frame: Invocation) -> bool | None:
        if frame not in self._frames:
            answer = self._frames[frame] = self.holds(frame.entry)
            for site in frame.callers:
                if answer:
                    break
                if (runs := self.runs(site)) is not False:
                    answer = runs
            self._frames[frame] = answer
        return self._frames[frame]

    def _options_to_call(self, frame: Invocation) -> list[Option]:
        if self._is_called(frame) is not False:
            return [frozenset()]
        if frame not in self._frame_options:
            called = (option for site in frame.callers for option in self.options(site))
            self._frame_options[frame] = smallest([*self._options(frame.entry, True), *called])
        return self._frame_options[frame]

    def _options(self, condition: Condition, wanted: bool) -> list[Option]:
        if self.holds(condition) in (wanted, None):
            return [frozenset()]
        if isinstance(condition, Fact):
            return [frozenset([Requirement(condition, wanted)])]
        if isinstance(condition, Not):
            return self._options(condition.part, not wanted)
        if isinstance(condition, Junction):
            parts = [self._options(part, wanted) for part in condition.parts]
            if condition.every is wanted:
                return _combined(parts)
            return smallest(option for part in parts for option in part)
        return []


def smallest(options: Iterable[Option]) -> list[Option]:
    """Return the first few options that hold no other one, the shortest first."""
    kept: list[Option] = []
    for option in sorted(dict.fromkeys(options), key=len):
        if len(kept) < MAX_OPTIONS and not any(other <= option for other in kept):
            kept.append(option)
    return kept


def _combined(parts: Iterable[list[Option]]) -> list[Option]:
    combined: list[Option] = [frozenset()]
    for part in parts:
        combined = smallest(first | second for first in combined for second in part)
    return combined


def _values_at(values: Json, path: ValuePath) -> list[Any]:
    found: list[Any] = [values]
    for step in path:
        if step == EACH:
            collections = (each for each in found if isinstance(each, dict | list))
            found = [
                item for each in collections for item in (each.values() if isinstance(each, dict) else each)
            ]
        else:
            found = [dig(each, step) for each in found]
    return found
