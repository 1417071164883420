"""Renders and checks each generated set of values (a probe) once, within the budget."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from harness.commands.explore.settings import Probe
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.engine.workers import Workers
from harness.model import Case, FieldPath, Finding, RenderResult
from harness.model.coverage import BranchId
from harness.model.results import CaseResult
from harness.rules.render import failures
from harness.snapshot.deterministic import without_certificates
from harness.template.analysis.suspects import SuspectFinder
from harness.template.instrument.instrument import instrument

_quick = lru_cache(maxsize=2)(without_certificates)


class OutOfBudget(Exception):
    pass


@dataclass(frozen=True)
class ProbeResult:
    findings: tuple[Finding, ...]
    blocker: Finding | None
    """This finding says what stopped the render."""
    reached: frozenset[BranchId]
    objects: int
    suspected: frozenset[FieldPath] = frozenset()
    """These keys of the probe seem to have no effect."""
    idle: frozenset[FieldPath] = frozenset()
    """These are the suspected keys that no change to another value would bring into effect."""

    @property
    def refused(self) -> bool:
        """Return whether the chart stopped the render on purpose, with `required`, `fail` or its schema."""
        return self.blocker is not None and self.blocker.rule == failures.VALUES_REFUSED.id


class SearchLimits(NamedTuple):
    renders: int
    deadline: float | None
    """This is a time on the clock of `time.monotonic`."""
    advance: Callable[[int], None]


class ProbeRunner:
    def __init__(
        self,
        workers: Workers[Session],
        suppressions: Suppressions,
        case_for: Callable[[Probe], Case],
        limits: SearchLimits,
    ) -> None:
        self.outcomes: dict[Probe, ProbeResult] = {}
        self.reached: set[BranchId] = set()
        self.stopped_by: str | None = None
        self.budget = limits.renders
        self._workers = workers
        self._suppressions = suppressions
        self._case_for = case_for
        self._limits = limits

    @property
    def left(self) -> int:
        return self.budget - len(self.outcomes)

    def run(self, probes: Sequence[Probe], observe: Callable[[Probe, ProbeResult], None]) -> None:
        """Render the new probes that the budget allows, and raise OutOfBudget if any is left."""
        new = [probe for probe in dict.fromkeys(probes) if probe not in self.outcomes]
        if new:
            self.check_time()
        cases = {probe: self._case_for(probe) for probe in new[: self.left]}
        for probe, outcome in zip(cases, self._workers.map(try_case, cases.values()), strict=True):
            findings = self._unsuppressed(outcome, cases[probe])
            self.outcomes[probe] = outcome = replace(outcome, findings=findings)
            self.reached |= outcome.reached
            observe(probe, outcome)
            self._limits.advance(1)
        if len(cases) < len(new):
            self._stop("the budget")

    def check_time(self) -> None:
        """Raise OutOfBudget if the time is up, unless nothing has been rendered yet."""
        deadline = self._limits.deadline
        if self.outcomes and deadline is not None and time.monotonic() > deadline:
            self._stop("the time limit")

    def _unsuppressed(self, outcome: ProbeResult, case: Case) -> tuple[Finding, ...]:
        """Return the findings that the user has not suppressed, so that no other is shrunk."""
        named = tuple(replace(f, chart=case.chart.label, cases=(case.id,)) for f in outcome.findings)
        return self._suppressions.apply(replace(CaseResult.of(case), findings=named)).findings

    def _stop(self, limit: str) -> None:
        self.stopped_by = limit
        raise OutOfBudget


def try_case(session: Session, case: Case) -> ProbeResult:
    source = session.renderer.source(case.chart)
    copy = instrument(source)
    reached: set[BranchId] = set()

    def render(request: Case) -> RenderResult:
        rendered, branches = copy.read(session.renderer.render(request, _quick(copy.source)))
        reached.update(branches)
        return rendered

    run = session.runner.run_case(case, Step.RULES | Step.UPGRADE, render)
    if run.rendered.failure:
        return ProbeResult((), run.result.findings[0], frozenset(reached), 0)
    suspects = SuspectFinder(source, run.rendered).suspects()
    idle = frozenset(suspect.key for suspect in suspects if not suspect.options)
    suspected = frozenset(suspect.key for suspect in suspects)
    return ProbeResult(run.result.findings, None, frozenset(reached), run.result.objects, suspected, idle)
