"""Explores every chart of a plan, proposes cases for missed branches, and makes the report."""

import re
import time
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace

from harness.commands.explore.charts import ExploredChart, charts_to_explore
from harness.commands.explore.exploration import Exploration
from harness.commands.explore.faults import fault_key
from harness.commands.explore.findings import findings_of
from harness.commands.explore.runner import ProbeResult, SearchLimits
from harness.commands.explore.saving import NewCase, as_yaml, save_cases
from harness.commands.explore.settings import Probe
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model import Finding, Severity
from harness.model.coverage import BranchId, Coverage
from harness.model.render import FailureKind
from harness.model.results import CaseResult, Report, SkippedCase
from harness.report.grouping import merge_findings
from harness.report.wording import count
from harness.system.files import label
from harness.template.analysis.usage import analyse
from harness.template.instrument.measure import coverage_of, reached_by

MAX_PROPOSALS = 8


@dataclass(frozen=True)
class ExploreRequest:
    budget: int = 300
    """This is the number of renders for each chart."""
    seed: int = 0
    seconds: float | None = None
    """This limits the time of the whole run."""
    propose: bool = False


@dataclass
class ExploreResult:
    results: list[CaseResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[NewCase] = field(default_factory=list)
    """These cases show the new faults, one for each set of values."""
    proposals: list[NewCase] = field(default_factory=list)
    interrupted: bool = False

    def report(self, session: Session) -> Report:
        plan = session.plan
        explored = {case.chart.label for case in plan.cases}
        return Report(
            cases=tuple(self.results),
            findings=merge_findings(self.results),
            skipped=tuple(
                SkippedCase(s.id, s.chart.label, s.reason)
                for s in plan.skipped
                if s.chart.label not in explored
            ),
            fail_on=session.options.fail_on,
            notes=(*self.notes, *plan.notes),
            coverage=Coverage.merged(result.coverage for result in self.results if result.coverage),
            min_coverage=session.options.min_coverage,
        )


def explore(session: Session, request: ExploreRequest, advance: Callable[[int], None]) -> ExploreResult:
    """Explore each chart of the plan. After Ctrl-C, return what has been found so far."""
    explored = ExploreResult()
    charts = list(charts_to_explore(session.plan))
    if not charts:
        return explored
    end = None if request.seconds is None else time.monotonic() + request.seconds
    session.prepare(minor for chart in charts for minor in (chart.start.cluster.minor, *chart.asked))
    try:
        for index, subject in enumerate(charts):
            now = time.monotonic()
            deadline = None if end is None else now + (end - now) / (len(charts) - index)
            limits = SearchLimits(request.budget, deadline, advance)
            _explore_chart(session, subject, request, limits, explored)
    except KeyboardInterrupt:
        explored.interrupted = True
        explored.notes.append(
            f"Interrupted, with {len(explored.results)} of {count(len(charts), 'chart')} begun."
        )
    return explored


def _explore_chart(
    session: Session,
    subject: ExploredChart,
    request: ExploreRequest,
    limits: SearchLimits,
    explored: ExploreResult,
) -> None:
    if session.options.server:
        subject = replace(subject, allowed=(*subject.asked, subject.start.cluster.minor))
    failure = session.renderer.render(subject.start).failure
    if failure and failure.kind not in (FailureKind.HELM, FailureKind.STOPPED):
        result = session.runner.run_case(subject.start, Step.LOCATE).result
        explored.results.append(Suppressions(session.plan, session.rules).apply(result))
        limits.advance(limits.renders)
        return
    exploration = Exploration(session, subject, limits, request.seed)
    try:
        exploration.run()
    except KeyboardInterrupt:
        exploration.runner.stopped_by = "Ctrl-C"
        _record(session, exploration, explored)
        raise
    limits.advance(exploration.runner.left)
    _record(session, exploration, explored)
    if request.propose:
        _propose(session, exploration, explored)


def _record(session: Session, exploration: Exploration, explored: ExploreResult) -> None:
    start, runner, base = exploration.subject.start, exploration.runner, exploration.search.faults.base
    found = findings_of(session, exploration)
    result = replace(
        CaseResult.of(start),
        findings=tuple(finding for finding, _ in found),
        objects=max((outcome.objects for outcome in runner.outcomes.values()), default=0),
        coverage=coverage_of(exploration.source, runner.reached),
    )
    result = Suppressions(session.plan, session.rules).apply(result)
    explored.results.append(result)
    kept = {(finding.rule, finding.details) for finding in result.findings}
    new = [(f, probe) for f, probe in found if probe and probe != base and (f.rule, f.details) in kept]
    explored.faults += [NewCase(start.chart, _name(f), exploration.entry_for(probe)) for f, probe in new]
    ending = "stopped when further tries brought nothing new"
    if runner.stopped_by:
        ending = f"stopped by {runner.stopped_by}"
    elif exploration.search.obstacle:
        ending = "it does not render with any values that were tried, so nothing could be explored"
    faults = exploration.search.faults
    if unshrunk := sum(not fault.shrunk for fault in faults.found()):
        ending += f"; the values of {count(unshrunk, 'fault')} were not shrunk"
    if undecided := faults.undecided():
        ending += f"; {count(undecided, 'finding')} could not be judged, and may be faults"
    if reason := analyse(exploration.source).gave_up:
        ending += f"; some options were not tried, as {reason}"
    tally = f"{count(len(new), 'new fault')}, {len(result.findings) - len(new)} in the defaults"
    explored.notes.append(f"{start.chart.label}: {tally}; {count(len(runner.outcomes), 'render')}, {ending}.")


def _name(finding: Finding) -> str:
    stem = (finding.file or "").rpartition("/")[2].partition(".")[0]
    return re.sub(r"[^a-z0-9]+", "-", f"{stem} {finding.rule.partition('/')[2]}".lower()).strip("-")


def _propose(session: Session, exploration: Exploration, explored: ExploreResult) -> None:
    subject, runner = exploration.subject, exploration.runner
    reached = {branch for case in subject.cases for branch in reached_by(case, session.renderer)}
    own = coverage_of(exploration.source, reached)
    wanted = {branch.id for branch in own.missed()}
    chosen = propose(runner.outcomes, exploration.search.faults.base, wanted)
    cases = [
        NewCase(subject.start.chart, f"reach-{n}", exploration.entry_for(p))
        for n, (p, _) in enumerate(chosen, 1)
    ]
    explored.proposals += cases
    before, total = own.branches
    summary = f"{subject.start.chart.label}: its own cases reach {before} of {total} branches"
    if not cases:
        explored.notes.append(f"{summary}, and no clean case was found that reaches more.")
        return
    explored.notes.append(f"{summary}; with these, {before + sum(gain for _, gain in chosen)}:")
    explored.notes += [f"  {line}" for line in as_yaml({case.name: case.entry for case in cases}).split("\n")]


def save(session: Session, explored: ExploreResult) -> None:
    file, names = save_cases(session.plan.config, [*explored.faults, *explored.proposals])
    explored.notes.append(f"Added to {label(file)}: {', '.join(names)}." if names else "No new case to save.")


def propose(
    outcomes: Mapping[Probe, ProbeResult], base: Probe, wanted: Set[BranchId]
) -> list[tuple[Probe, int]]:
    """Return probes with no more errors than `base`, each with the number of branches that it adds."""

    def errors(outcome: ProbeResult) -> set[object]:
        return {fault_key(finding) for finding in outcome.findings if finding.severity is Severity.ERROR}

    usual = errors(outcomes[base]) if base in outcomes else set()
    clean = {p: o.reached for p, o in outcomes.items() if not o.blocker and errors(o) <= usual}
    missing = set(wanted)
    chosen: list[tuple[Probe, int]] = []
    while clean and len(chosen) < MAX_PROPOSALS:
        best = max(clean, key=lambda probe: (len(clean[probe] & missing), -len(probe)))
        if not (gain := clean.pop(best) & missing):
            break
        chosen.append((best, len(gain)))
        missing -= gain
    return chosen
