"""Describes what a change to a repository does to the rendered output."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NamedTuple

from harness.model import Change, Finding, Severity
from harness.report.wording import Tone, count
from harness.snapshot.objects import Status

CaseStatus = Literal["added", "removed", "changed", "unchanged", "failed"]

_NAMED = 3
"""A heading names at most this many objects."""


class Topic(Enum):
    """A topic is a heading for highlights. They are listed with the most important first."""

    VALUES = "broken-values", "Values that the new version ignores or refuses", "bad"
    REFUSED = "refused-upgrade", "Refused upgrades", "bad"
    DATA = "data-at-risk", "Data at risk", "bad"
    UNREVIEWED = "not-compared", "Cases that could not be compared", "bad"
    RISK = "upgrade-risk", "Other upgrade risks", "warn"
    PERMISSIONS = "permissions", "Widened permissions", "warn"
    NEW = "new-finding", "New findings", "warn"
    DEFAULTS = "changed-default", "Defaults that changed", "info"
    ANNOUNCED = "announced-change", "Changes that the chart announces", "info"
    FIXED = "fixed-finding", "Fixed findings", "good"
    RESTART = "restart", "Pods that restart", "info"
    IMAGE = "image", "Image changes", "info"

    def __init__(self, key: str, title: str, tone: Tone) -> None:
        self.key, self.title, self.tone = key, title, tone


class Occurrence(NamedTuple):
    """An occurrence names the objects of one chart, and the cases, in which something was found."""

    chart: str
    objects: tuple[str, ...]
    cases: tuple[str, ...]
    scope: str
    """This describes the cases in words, such as "in all 8 cases"."""


class Highlight(NamedTuple):
    topic: Topic
    text: str
    places: tuple[Occurrence, ...]
    finding: Finding | None = None

    @property
    def tone(self) -> Tone:
        if self.finding and self.topic in (Topic.NEW, Topic.VALUES):
            return "bad" if self.is_error else "warn"
        return self.topic.tone

    @property
    def is_error(self) -> bool:
        return self.finding is not None and self.finding.severity is Severity.ERROR


class ChangeGroup(NamedTuple):
    """A group holds the changes that always come together, and everywhere that they occur."""

    status: Status
    changes: tuple[Change, ...]
    places: tuple[Occurrence, ...]
    compared_with: str | None = None
    """If the base lacks the case or object, this case of the working tree stands in as the old side."""

    @property
    def subject(self) -> str:
        return describe_objects(self.places)

    @property
    def is_crd(self) -> bool:
        return all(name.startswith("CustomResourceDefinition/") for name in _objects(self.places))


class CaseState(NamedTuple):
    id: str
    variant: str
    kube_version: str
    state: CaseStatus
    renamed_from: str | None = None


class ChartState(NamedTuple):
    chart: str
    cases: tuple[CaseState, ...]
    version_before: str | None
    """It is None for a new chart, as `version_after` is for a removed one."""
    version_after: str | None
    renamed_from: str | None = None
    unseen: tuple[str, ...] = ()
    """These templates were edited, though no case shows a difference."""

    @property
    def touched(self) -> bool:
        return bool(self.notes) or any(case.state != "unchanged" for case in self.cases)

    @property
    def notes(self) -> list[str]:
        """Return what happened to the chart and to its list of cases, as short phrases."""
        if self.version_before is None or self.version_after is None:
            return ["new chart" if self.version_before is None else "chart removed"]
        notes = [f"was {self.renamed_from}"] if self.renamed_from else []
        if self.version_before != self.version_after:
            notes.append(f"version {self.version_before} → {self.version_after}")
        for case in self.cases:
            if case.renamed_from:
                notes.append(f"case {case.id} was {case.renamed_from}")
            elif case.state in ("added", "removed"):
                notes.append(f"case {case.id} {case.state}")
        if self.unseen:
            notes.append(f"no case shows the edit to {', '.join(self.unseen)}")
        return notes

    @property
    def tally(self) -> str:
        counts = Counter(case.state for case in self.cases)
        return ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))


@dataclass(frozen=True)
class DiffReport:
    base: str
    commit: str | None
    """This is the commit of the merge base, or None if `base` names a chart."""
    charts: tuple[ChartState, ...]
    highlights: tuple[Highlight, ...]
    groups: tuple[ChangeGroup, ...]
    notes: tuple[str, ...] = ()

    def highlights_of(self, topic: Topic) -> list[Highlight]:
        return [highlight for highlight in self.highlights if highlight.topic is topic]

    @property
    def topics(self) -> list[Topic]:
        return [topic for topic in Topic if self.highlights_of(topic)]

    @property
    def findings(self) -> list[Finding]:
        """Return the findings that the change brings."""
        return [each.finding for each in self.highlights if each.finding and each.topic is not Topic.FIXED]

    @property
    def base_label(self) -> str:
        if self.commit is None:
            return self.base
        short = self.commit[:10]
        return short if self.commit.startswith(self.base) else f"{self.base} at {short}"

    @property
    def headline(self) -> str:
        states = [case.state for chart in self.charts for case in chart.cases]
        failed = states.count("failed")
        affected = len(states) - states.count("unchanged") - failed
        cases = count(len(states), "case")
        errors = Counter(highlight.topic for highlight in self.highlights if highlight.is_error)
        sentences = []
        if errors[Topic.VALUES]:
            sentences.append(f"The new version breaks {errors[Topic.VALUES]} of your settings")
        if self.highlights_of(Topic.REFUSED):
            sentences.append("An upgrade would be refused")
        if self.highlights_of(Topic.DATA):
            sentences.append("Data is at risk")
        if errors[Topic.NEW]:
            sentences.append(f"The change brings {count(errors[Topic.NEW], 'new error')}")
        if failed:
            sentences.append(f"{failed} of {cases} can't be rendered")
        if affected:
            sentences.append(f"The output changes in {affected} of {cases}")
        elif failed < len(states) or not states:
            same = count(len(states) - failed, "case")
            sentences.append(f"Chart versions and masked values aside, the output is the same in {same}")
        return ". ".join(sentences)


def describe_objects(places: tuple[Occurrence, ...]) -> str:
    """Return the names of the objects or, if they are many, their number."""
    objects = _objects(places)
    if len(objects) <= _NAMED:
        return ", ".join(objects)
    kinds = {name.partition("/")[0] for name in objects}
    return f"{len(objects)} {f'{kinds.pop()} ' if len(kinds) == 1 else ''}objects"


def _objects(places: tuple[Occurrence, ...]) -> list[str]:
    return list(dict.fromkeys(name for place in places for name in place.objects))


def describe_places(places: tuple[Occurrence, ...]) -> list[str]:
    """Return a line for each occurrence. It names the objects unless the heading already has."""
    plain = len({place.objects for place in places}) == 1 and len(places[0].objects) <= _NAMED
    return [
        f"{place.chart} {place.scope}"
        + ("" if plain or not place.objects else f": {', '.join(place.objects)}")
        for place in places
    ]
