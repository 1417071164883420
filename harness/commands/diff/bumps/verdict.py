"""Gives the verdict on one case whose chart changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from harness.chart.discovery import ci_values_files
from harness.chart.tree import chart_tree
from harness.commands.diff.bumps.lost import LostValue, lost_values
from harness.commands.diff.bumps.news import announced_changes, changed_defaults
from harness.commands.diff.bumps.refusals import RefusedValues, refusals, shares_fault
from harness.commands.diff.bumps.renames import Renames
from harness.commands.diff.bumps.versioning import removed_values, version_not_raised
from harness.commands.diff.bumps.versions import (
    ChangedChart,
    Version,
    changed_dependencies,
    is_under,
    keys_for,
    prefixes,
)
from harness.engine.options import reproduce_command
from harness.engine.redaction import redact_result, redact_selection
from harness.engine.renders import parse_release
from harness.engine.session import Session
from harness.model import Case, FieldPath, Finding, Manifest, Severity, format_path
from harness.model.case import STAND_IN
from harness.model.paths import dig
from harness.model.results import CaseResult
from harness.report.diff.model import Topic
from harness.report.wording import listed, location
from harness.rules.bump import LOST_VALUE
from harness.rules.lint.run import INEFFECTIVE_VALUE
from harness.rules.lint.values import UNKNOWN_VALUE, UNUSED_VALUE
from harness.snapshot.redaction import redactor

_MAX_NAMED = 10
_ABOUT_KEYS = (UNKNOWN_VALUE.id, UNUSED_VALUE.id, INEFFECTIVE_VALUE.id)


class Bump(NamedTuple):
    """A case whose chart differs between the two sides."""

    was: Case
    case: Case
    previous: tuple[Manifest, ...]
    is_named: bool
    """Whether the user named the old version, with --from."""
    must_raise_version: bool


class BumpVerdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    keys: frozenset[str] = frozenset()
    """The lost keys, and the maps above them, as the lint rules spell them."""
    explained: str | None = None
    """The rule of the failed render, if the findings say the same at the user's own lines."""
    news: tuple[tuple[Topic, str], ...] = ()
    notes: tuple[str, ...] = ()

    def repeats(self, finding: Finding) -> bool:
        """Tell whether one of the case's other findings adds nothing to the verdict."""
        if finding.rule in _ABOUT_KEYS:
            return not self.keys.isdisjoint(finding.message.partition(";")[0].replace(",", " ").split())
        return finding.rule == self.explained


def judge_bump(sessions: tuple[Session, Session], bump: Bump) -> BumpVerdict:
    """Return the verdict, redacted. `sessions` are those of the old side and of the new one."""
    head = sessions[1]
    judge = _Judge(*sessions, bump)
    verdict = judge.verdict()
    if not verdict.findings and not verdict.news:
        return verdict
    release = parse_release(replace(bump.case, previous=bump.previous), judge.new.rendered)
    command = reproduce_command(bump.case, redact_selection(head.plan.selection, release), head.options)
    result = redact_result(replace(CaseResult.of(bump.case), findings=verdict.findings), release, command)
    news = tuple((topic, redactor(release)(text)) for topic, text in verdict.news)
    return verdict._replace(findings=result.findings, news=news)


class _Judge:
    def __init__(self, base: Session, head: Session, bump: Bump) -> None:
        self._bump = bump
        case = bump.case
        before, after = base.renderer.source(bump.was.chart), head.renderer.source(case.chart)
        self._top = ChangedChart(chart_tree(before), chart_tree(after))
        # The values.yaml of a downloaded chart is not the user's.
        self._dependencies = [] if case.chart.origin else changed_dependencies(before, after)
        own_keys = keys_for(self._dependencies, after)
        self.old = Version.of(base.renderer, bump.was, own_keys)
        self.new = Version.of(head.renderer, case, own_keys)
        self._is_private = bool(case.declaration or case.undeployed) and not ci_values_files(case.chart)
        self._has_own_values = bump.is_named and bool(head.plan.selection.values)

    @cached_property
    def _bumped(self) -> list[ChangedChart]:
        """The charts that the user takes from others, in another version than before."""
        is_taken = self._bump.case.chart.origin or self._bump.is_named
        changed = (each for each in self._dependencies if each.old.source.version != each.new.source.version)
        return [self._top] if is_taken else list(changed)

    def verdict(self) -> BumpVerdict:
        old, new = self.old, self.new
        findings = list(self._for_author())
        # Nobody's values are at stake in a case that nobody deploys, or that is meant to fail.
        if old.rendered.failure or self._bump.case.undeployed or self._bump.case.fails_with:
            return BumpVerdict(tuple(findings))
        refused, accepted = refusals(new) if self._bumped else ([], new)
        lost, undecided = ([], []) if accepted.rendered.failure else lost_values(old, accepted)
        # A refused key may have been the switch of one that is still read.
        lost = [each for each in lost if not refused or not each.is_read]
        renames = Renames(old, new)
        findings += (self._refused(each, renames) for each in refused)
        findings += (self._lost(each, renames) for each in lost)
        keys = (key for each in lost for member in each.members for key in prefixes(member))
        unsure = listed(sorted(map(format_path, undecided)))
        return BumpVerdict(
            tuple(findings),
            frozenset(".".join(map(str, key)) for key in keys),
            refused[0].failure.rule if refused and not shares_fault(new, accepted) else None,
            tuple(self._news()),
            (f"{self._bump.case.id}: it takes too many renders to tell whether {unsure} lost their effect.",)
            if undecided
            else (),
        )

    def _for_author(self) -> Iterator[Finding]:
        chart, (old, new) = self._bump.case.chart, self._top
        if self._bump.must_raise_version:
            yield from version_not_raised(old.source, new.source)
        if chart.path.is_dir() and not self._is_private and not self._has_own_values:
            yield from removed_values(self.old, self.new, self._top)

    def _news(self) -> Iterator[tuple[Topic, str]]:
        for chart in self._bumped:
            yield from ((Topic.DEFAULTS, text) for text in changed_defaults(self.old, self.new, chart))
            yield from ((Topic.ANNOUNCED, text) for text in announced_changes(chart))

    def _chart_of(self, key: FieldPath) -> ChangedChart:
        under = (each for each in self._dependencies if is_under(key, each.new.scope))
        return next(under, self._bumped[0] if len(self._bumped) == 1 else self._top)

    def _refused(self, refusal: RefusedValues, renames: Renames) -> Finding:
        key, failure = refusal.keys[0], refusal.failure
        chart = self._chart_of(key)
        file, line = self.new.place_of(key, chart)
        successor = renames.successor(key, (), chart)
        advice = f"; did it become {format_path(successor)}?" if successor else ""
        case_chart = self._bump.case.chart
        template = location(failure).replace(case_chart.label, str(case_chart.origin or case_chart.label), 1)
        # Only the cluster knows the real value of a variable, which the chart may well take.
        is_guess = STAND_IN in refusal.message
        return replace(
            failure,
            severity=Severity.WARNING if is_guess else failure.severity,
            message=f"{chart} refuses {_names(refusal.keys)}: {refusal.message}{advice}",
            hint="change the value to the form that the new version takes; its upgrade notes may say how",
            file=file,
            line=line,
            details=f"in the chart: {template}",
        )

    def _lost(self, lost: LostValue, renames: Renames) -> Finding:
        chart = self._chart_of(lost.key)
        successor = None if lost.is_read else renames.successor(lost.key, lost.members, chart)
        is_migrated = successor is not None and all(
            dig(self.new.values, *successor, *member[len(lost.key) :]) is not None for member in lost.members
        )
        versions = chart.old.source.version, chart.new.source.version
        when = f"in {chart}, but had one in {versions[0]}" if len(set(versions)) > 1 else "after this change"
        message = f"{format_path(lost.key)} has no effect {when}"
        message += (
            f": it is now {lost.reason}" if lost.is_read and (lost.reason or "").startswith("used") else ""
        )
        if successor:
            name = format_path(successor)
            message += f"; you already set {name}" if is_migrated else f"; did it become {name}?"
        message += " (it repeated the old default)" if lost.repeated_default else ""
        message += " (a cluster with other APIs or objects may differ)" if lost.depends_on_cluster else ""
        file, line = self.new.place_of(lost.key, chart)
        severity = (
            Severity.WARNING if is_migrated or lost.repeated_default or lost.depends_on_cluster else None
        )
        finding = LOST_VALUE.finding(None, None, message, severity=severity, file=file, line=line)
        below = [member[len(lost.key) :] for member in lost.members if member != lost.key]
        return replace(finding, details=f"it holds {_names(below)}" if below else None)


def _names(keys: Sequence[FieldPath]) -> str:
    return listed([format_path(key) for key in keys], _MAX_NAMED)
