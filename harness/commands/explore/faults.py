"""Keeps track of where each fault was seen, and shrinks it to the settings that it needs."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.commands.explore.blame import is_echo, is_our_doing
from harness.commands.explore.omissions import Omissions
from harness.commands.explore.settings import Probe, Trust, ordered
from harness.commands.explore.shrink import first_entry, shrink
from harness.commands.explore.suspects import Suspects
from harness.commands.explore.trials import Outcome
from harness.model import Finding
from harness.template.analysis.conditions import Fact, ValuePath

_PARTICULARS = re.compile(r"""(["'`]).*?\1|\S*[\d/]\S*|\S+-\S+""")
_MAX_DISMISSALS = 3

Shown = Callable[[Probe], Finding | None]
"""Such a function renders some settings, and returns the finding in question if it appears."""


class Fault(NamedTuple):
    finding: Finding
    probe: Probe
    shrunk: bool = True


def identity(finding: Finding) -> Hashable:
    """Return what stays the same when one fault is reached through other values."""
    if finding.object is None:
        return finding.rule, finding.file, finding.line, re.sub(r"\d+", "", finding.message)
    path = tuple(step for step in finding.path or () if isinstance(step, str))
    return finding.rule, finding.file, finding.object.kind, path, _PARTICULARS.sub("", finding.message)[:30]


@dataclass
class _Lead:
    sightings: dict[Probe, Finding] = field(default_factory=dict)
    dismissed: list[Probe] = field(default_factory=list)
    """These sets of generated settings were found to be to blame."""
    fault: Fault | None = None

    def open(self) -> list[Probe]:
        if self.fault or len(self.dismissed) >= _MAX_DISMISSALS:
            return []
        return [probe for probe in self.sightings if not any(ours <= probe for ours in self.dismissed)]


class Faults:
    def __init__(self, suspects: Suspects, omissions: Omissions, render: Callable[[Probe], Outcome]) -> None:
        self.base: Probe = frozenset()
        """The chart needs these settings to render at all, so they are never shrunk away."""
        self._suspects = suspects
        self._omissions = omissions
        self._render = render
        self._culprits: set[ValuePath] = set()
        self._leads: dict[Hashable, _Lead] = {}
        self.blockers: list[Fault] = []

    def __len__(self) -> int:
        return len(self.blockers) + sum(lead.fault is not None for lead in self._leads.values())

    def observe(self, probe: Probe, outcome: Outcome) -> None:
        for finding in () if outcome.blocker else outcome.findings:
            if not is_echo(finding, probe):
                self._leads.setdefault(identity(finding), _Lead()).sightings.setdefault(probe, finding)

    def waiting(self) -> int:
        """Estimate how many causes are left to find. Candidates that were always seen together count once."""
        return len(
            {frozenset(probes) for lead in self._leads.values() if (probes := lead.open())} - {frozenset()}
        )

    def settle_one(self) -> None:
        """Shrink one open candidate, errors first, and decide whether the chart is to blame."""
        leads = (lead for lead in self._leads.values() if lead.open())
        self._settle(min(leads, key=lambda lead: lead.sightings[lead.open()[0]].severity))

    def _settle(self, lead: _Lead) -> None:
        probe = min(lead.open(), key=len)

        def shown(settings: Probe) -> Finding | None:
            self._render(self.base | settings)
            return lead.sightings.get(self.base | settings)

        needed = self._needed(probe - self.base, shown, frozenset.intersection(*lead.open()))
        key = identity(lead.sightings[probe])

        def cures(settings: Probe) -> bool:
            return key not in map(identity, self._render(self.base | settings).findings)

        lead.fault = self._judged(needed, shown, cures)
        if not lead.fault:
            lead.dismissed.append(needed)

    def settle_blocker(self, probe: Probe) -> Probe:
        """Return the settings that stop a render, and record a fault unless the chart refuses them."""
        outcome = self._render(probe)

        def shown(settings: Probe) -> Finding | None:
            # Any failure of the file will do: whichever is found first is then out of the way of the others.
            blocker = self._render(self.base | settings).blocker
            return blocker if _place(blocker) == _place(outcome.blocker) else None

        needed = self._needed(probe - self.base, shown, probe)
        if not outcome.refused and (fault := self._judged(needed, shown, lambda more: not shown(more))):
            self.blockers.append(fault)
        return needed

    def blanks(self, finding: Finding, needed: Probe) -> list[Fact]:
        return self._omissions.blanks(finding, self._suspects.uses_in(finding.file), self.base, needed)

    def found(self) -> list[Fault]:
        """Return the faults, with those left unshrunk for which no generated value may be to blame."""
        faults = list(self.blockers)
        for lead in self._leads.values():
            if lead.fault:
                faults.append(lead.fault)
            elif probes := lead.open():
                probe = min(probes, key=len)
                if not is_our_doing(lead.sightings[probe], probe - self.base):
                    faults.append(Fault(lead.sightings[probe], probe, shrunk=len(probe - self.base) < 2))
        return faults

    def _needed(self, own: Probe, shown: Shown, common: Probe) -> Probe:
        """Return the fewest of `own` that show a fault. Every probe that showed it had `common`."""
        finding = shown(own)
        if not finding or shown(frozenset()):
            return frozenset()
        trusted = frozenset(setting for setting in own if setting.trust > Trust.DOUBTFUL)
        own = trusted if shown(trusted) else own
        suspects = sorted(self._suspects.ranked(finding, own, self._culprits), key=lambda s: s not in common)
        needed = shrink(suspects, lambda settings: shown(settings) is not None)
        self._culprits.update(setting.path for setting in needed)
        return needed

    def _judged(self, needed: Probe, shown: Shown, cures: Callable[[Probe], bool]) -> Fault | None:
        """Return the fault that some settings show, or None if the input is to blame."""
        finding = shown(needed)
        if not finding or is_our_doing(finding, needed):
            return None
        if self._omissions.is_half_filled(finding, self._suspects.uses_in(finding.file), needed):
            return None
        # First, since a blank is filled in only the first entry of a list.
        for setting in ordered(needed):
            shorter = needed - {setting} | {first_entry(setting)}
            if shorter != needed and (again := shown(shorter)):
                needed, finding = shorter, again
        if (blanks := self.blanks(finding, needed)) and cures(self._omissions.filled(needed, blanks)):
            return None
        twins = self._omissions.twins(finding, self._suspects.uses_in(finding.file), needed)
        if cures(needed | twins):
            return None
        return Fault(finding, self.base | needed)


def _place(blocker: Finding | None) -> tuple[str, str | None] | None:
    return (blocker.rule, blocker.file) if blocker else None
