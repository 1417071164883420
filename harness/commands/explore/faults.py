"""Keeps track of where each fault was seen, and shrinks it to the settings that it needs."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from harness.commands.explore.blame import (
    has_shared_key,
    is_caused_by_generated_input,
    repeats_generated_value,
)
from harness.commands.explore.causes import CauseRanker, first_entry, shrink, told_apart
from harness.commands.explore.companions import CompanionFinder
from harness.commands.explore.omissions import LACKS_FIELD, OmissionFinder
from harness.commands.explore.runner import ProbeResult
from harness.commands.explore.settings import SHARED_KEY, Probe, Trust, ordered, related
from harness.model import Finding
from harness.rules.render.failures import INVALID_YAML
from harness.template.analysis.conditions import Fact, ValuePath
from harness.template.analysis.records import Use, UseKind

_VARIABLE_PARTS = re.compile(r"""(["'`]).*?\1|\S*[\d/]\S*|\S+-\S+""")
_MAX_DISMISSALS = 3
_MAX_COMPANIONS = 3

ShowsFault = Callable[[Probe], Finding | None]
"""Such a function renders some settings, and returns the finding in question if it appears."""


class FoundFault(NamedTuple):
    finding: Finding
    probe: Probe
    shrunk: bool = True


def fault_key(finding: Finding) -> Hashable:
    """Return what stays the same when one fault is reached through other values."""
    if has_shared_key(finding):
        return finding.rule, SHARED_KEY
    if finding.object is None and finding.rule.startswith(("render/", "lint/")):
        return finding.rule, finding.file, finding.line, re.sub(r"\d+", "", finding.message)
    path = tuple(step for step in finding.path or () if isinstance(step, str))
    wording = _VARIABLE_PARTS.sub("", finding.message)[:30]
    return finding.rule, finding.file, finding.object.kind if finding.object else finding.line, path, wording


@dataclass
class _Candidate:
    sightings: dict[Probe, Finding] = field(default_factory=dict)
    dismissed: list[Probe] = field(default_factory=list)
    """These sets of generated settings were found to be to blame."""
    fault: FoundFault | None = None

    def open(self) -> list[Probe]:
        if self.fault or len(self.dismissed) >= _MAX_DISMISSALS:
            return []
        return [probe for probe in self.sightings if not any(ours <= probe for ours in self.dismissed)]


class FaultTracker:
    def __init__(
        self,
        ranker: CauseRanker,
        omissions: OmissionFinder,
        companions: CompanionFinder,
        render: Callable[[Probe], ProbeResult],
    ) -> None:
        self.base: Probe = frozenset()
        """The chart needs these settings to render at all, so they are never shrunk away."""
        self._ranker = ranker
        self._omissions = omissions
        self._companions = companions
        self._render = render
        self._culprits: set[ValuePath] = set()
        self._candidates: dict[Hashable, _Candidate] = {}
        self.blockers: list[FoundFault] = []
        self._seen_stopping: set[object] = set()
        self._stopped: dict[object, FoundFault] = {}

    def __len__(self) -> int:
        return len(self.blockers) + sum(
            candidate.fault is not None for candidate in self._candidates.values()
        )

    def observe(self, probe: Probe, outcome: ProbeResult) -> None:
        if outcome.blocker and not outcome.refused and _place(outcome.blocker) not in self._seen_stopping:
            self._seen_stopping.add(_place(outcome.blocker))
            self._stopped[_place(outcome.blocker)] = FoundFault(outcome.blocker, probe, shrunk=False)
        for finding in () if outcome.blocker else outcome.findings:
            if not repeats_generated_value(finding, probe):
                self._candidates.setdefault(fault_key(finding), _Candidate()).sightings.setdefault(
                    probe, finding
                )

    def waiting(self) -> int:
        """Estimate how many causes are left to find. Candidates that were always seen together count once."""
        return len({frozenset(candidate.open()) for candidate in self._candidates.values()} - {frozenset()})

    def shrink_next(self) -> None:
        """Shrink one open candidate, errors first, and decide whether the chart is to blame."""
        candidates = (candidate for candidate in self._candidates.values() if candidate.open())
        self._shrink(min(candidates, key=lambda candidate: candidate.sightings[candidate.open()[0]].severity))

    def _shrink(self, candidate: _Candidate) -> None:
        probe = min(candidate.open(), key=len)

        def shown(settings: Probe) -> Finding | None:
            self._render(self.base | settings)
            return candidate.sightings.get(self.base | settings)

        needed = self._needed(probe - self.base, shown, frozenset.intersection(*candidate.open()))
        key = fault_key(candidate.sightings[probe])

        def cures(settings: Probe) -> bool:
            return key not in map(fault_key, self._render(self.base | settings).findings)

        candidate.fault = self._confirmed(needed, shown, cures)
        if not candidate.fault:
            candidate.dismissed.append(needed)

    def shrink_blocker(self, probe: Probe) -> Probe:
        """Return the settings that stop a render, and record a fault unless the chart refuses them."""
        outcome = self._render(probe)

        def shown(settings: Probe) -> Finding | None:
            # Any failure of the file will do: whichever is found first is then out of the way of the others.
            blocker = self._render(self.base | settings).blocker
            return blocker if _place(blocker) == _place(outcome.blocker) else None

        needed = self._needed(probe - self.base, shown, probe)
        if not outcome.refused and (fault := self._confirmed(needed, shown, lambda more: not shown(more))):
            self.blockers.append(fault)
        self._stopped.pop(_place(outcome.blocker), None)
        return needed

    def forget_stopped(self) -> None:
        """Drop the failed renders that were only seen on the way to another fault, and never shrunk."""
        self._stopped.clear()

    def blanks(self, finding: Finding, needed: Probe) -> list[Fact]:
        return self._omissions.blanks(finding, self._ranker.uses_in(finding.file), self.base, needed)

    def found(self) -> list[FoundFault]:
        """Return the faults, with those left unshrunk for which no generated value may be to blame."""
        shrunk = [candidate.fault for candidate in self._candidates.values() if candidate.fault]
        return [*self.blockers, *shrunk, *filter(self._is_sure, self._unshrunk())]

    def undecided(self) -> int:
        """Count the findings that are left out because the search stopped before it could judge them."""
        return sum(not self._is_sure(fault) for fault in self._unshrunk())

    def _unshrunk(self) -> Iterator[FoundFault]:
        yield from self._stopped.values()
        for candidate in self._candidates.values():
            if probes := candidate.open():
                probe = min(probes, key=len)
                yield FoundFault(candidate.sightings[probe], probe, shrunk=len(probe - self.base) < 2)

    def _is_sure(self, fault: FoundFault) -> bool:
        finding, own = fault.finding, fault.probe - self.base
        # Only a further render could tell whether filling in a blank mends what is missing.
        is_missing = finding.rule in LACKS_FIELD or finding.rule.startswith(("config/", "ref/", "rbac/"))
        if is_missing and (self.blanks(finding, own) or not fault.shrunk):
            return False
        uses = self._ranker.uses_in(finding.file)
        return not is_caused_by_generated_input(finding, own) and not self._omissions.is_misshapen(
            finding, uses, own
        )

    def _needed(self, own: Probe, shown: ShowsFault, common: Probe) -> Probe:
        """Return the fewest of `own` that show a fault. Every probe that showed it had `common`."""
        finding = shown(own)
        if not finding or shown(frozenset()):
            return frozenset()
        trusted = frozenset(setting for setting in own if setting.trust > Trust.DOUBTFUL)
        own = trusted if shown(trusted) else own
        suspects = sorted(self._ranker.ranked(finding, own, self._culprits), key=lambda s: s not in common)
        needed = shrink(suspects, lambda settings: shown(settings) is not None)
        # One fault can hide another, so a setting may seem needed that only kept the first away.
        for setting in ordered(needed) if len(needed) > 2 else ():
            needed = needed - {setting} if shown(needed - {setting}) else needed
        self._culprits.update(setting.path for setting in needed)
        return needed

    def _confirmed(
        self, needed: Probe, shown: ShowsFault, cures: Callable[[Probe], bool]
    ) -> FoundFault | None:
        """Return the fault that some settings show, or None if the input is to blame."""
        for setting in ordered(needed):
            # If an ordinary text shows it too, then the awkward one is not the cause.
            if (plain := self._omissions.plainer(setting)) and not cures(
                other := needed - {setting} | {plain}
            ):
                needed = other
        if not (finding := shown(needed)):
            return None
        uses = self._ranker.uses_in(finding.file)
        if is_caused_by_generated_input(finding, _read_by(finding, uses, needed)):
            return None
        omissions = self._omissions
        if omissions.is_misshapen(finding, uses, needed) or omissions.is_lone_override(finding, needed):
            return None
        if needed and (
            omissions.is_left_at_default(finding, uses, needed) or omissions.is_own_reference(finding, needed)
        ):
            return None
        # First, since a blank is filled in only the first entry of a list.
        for setting in ordered(needed):
            shorter = needed - {setting} | {first_entry(setting)}
            if shorter != needed and (again := shown(shorter)):
                needed, finding = shorter, again
        if (blanks := self.blanks(finding, needed)) and cures(self._omissions.filled(needed, blanks)):
            return None
        if cures(needed | omissions.matching_settings(finding, uses, needed)):
            return None
        likelier = [*islice(self._companions.probes(finding, self.base | needed), _MAX_COMPANIONS)]
        if parts := omissions.parts(finding, uses, needed):
            likelier.append(omissions.filled(self.base | needed, parts))
        if finding.rule.endswith("/duplicate"):
            likelier.append(self.base | frozenset(map(told_apart, needed)))
        if needed and any(not self._render(probe).blocker and cures(probe) for probe in likelier):
            return None
        return FoundFault(finding, self.base | needed)


def _read_by(finding: Finding, uses: list[Use], needed: Probe) -> Probe:
    """Return the settings without the doubtful ones that a malformed template only tests for being set."""
    if not finding.rule.startswith(("schema/", "yaml/")) and finding.rule != INVALID_YAML.id:
        return needed
    read = {use.path for use in uses if use.kind is not UseKind.TESTED}
    tested = {use.path for use in uses}
    return frozenset(
        s
        for s in needed
        if s.trust > Trust.DOUBTFUL
        or not s.value
        or s.path not in tested
        or any(related(s.path, p) for p in read if p)
    )


def _place(blocker: Finding | None) -> tuple[str, str | None] | None:
    return (blocker.rule, blocker.file) if blocker else None
