"""Reads and matches label selectors: a Service's plain map, and `matchLabels` with `matchExpressions`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from harness.gocompat.scalars import as_key
from harness.model.paths import dig, dig_list, dig_map, dig_text

T = TypeVar("T")


def label_text(value: Any) -> str:
    """Return a label's value as text: null is the empty string, and a forgotten quote changes nothing."""
    return "" if value is None else as_key(value)


class LabelRequirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, labels: Mapping[str, Any]) -> bool:
        if self.operator in ("Exists", "DoesNotExist"):
            return (self.key in labels) == (self.operator == "Exists")
        listed = self.key in labels and label_text(labels[self.key]) in self.values
        return listed if self.operator == "In" else self.operator == "NotIn" and not listed

    def __str__(self) -> str:
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if self.operator == "In" and len(self.values) == 1:
            return f"{self.key}={self.values[0]}"
        return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"


class Selector(NamedTuple):
    """A selector with no requirements matches everything; whether that is meant depends on the field."""

    requirements: tuple[LabelRequirement, ...]

    def matches(self, labels: Mapping[str, Any]) -> bool:
        return all(requirement.holds(labels) for requirement in self.requirements)

    def unmet(self, labels: Mapping[str, Any]) -> list[LabelRequirement]:
        return [requirement for requirement in self.requirements if not requirement.holds(labels)]

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))


def map_selector(value: Any) -> Selector:
    """Read a selector that is written as a plain map, as in a Service or a ReplicationController."""
    return Selector(tuple(LabelRequirement(key, "In", (label_text(v),)) for key, v in dig_map(value).items()))


def label_selector(value: Any) -> Selector:
    """Read a LabelSelector. An unknown operator matches nothing."""
    expressions = (
        LabelRequirement(
            dig_text(item, "key"),
            dig_text(item, "operator"),
            tuple(map(label_text, dig_list(item, "values"))),
        )
        for item in dig_list(value, "matchExpressions")
    )
    return Selector((*map_selector(dig(value, "matchLabels")).requirements, *expressions))


class LabelIndex(Generic[T]):
    """Finds the items that a selector matches without trying each of them."""

    def __init__(self, labelled: Iterable[tuple[Mapping[str, Any], T]]) -> None:
        self._all = list(labelled)
        self._by_label: dict[tuple[str, str], list[tuple[Mapping[str, Any], T]]] = defaultdict(list)
        self._answers: dict[Selector, list[T]] = {}
        for entry in self._all:
            for key, value in entry[0].items():
                self._by_label[key, label_text(value)].append(entry)

    def matching(self, selector: Selector) -> list[T]:
        if selector not in self._answers:
            fewest = min(map(self._candidates, selector.requirements), key=len, default=self._all)
            self._answers[selector] = [item for labels, item in fewest if selector.matches(labels)]
        return self._answers[selector]

    def _candidates(self, requirement: LabelRequirement) -> list[tuple[Mapping[str, Any], T]]:
        if requirement.operator != "In":
            return self._all
        lists = [self._by_label.get((requirement.key, v), []) for v in dict.fromkeys(requirement.values)]
        return lists[0] if len(lists) == 1 else [entry for entries in lists for entry in entries]
