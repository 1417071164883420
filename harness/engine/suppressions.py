"""Applies the user's `expect`, `severity`, `ignore` and baseline to the findings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from harness.engine.annotations import annotation_id
from harness.engine.baseline import chart_name, entry_of, read_baseline
from harness.engine.rules import RuleSet
from harness.model import Case, Finding, Severity, format_path
from harness.model.patterns import matches
from harness.model.results import CaseResult
from harness.model.spelling import did_you_mean
from harness.plan.config import Ignore
from harness.plan.planner import Plan
from harness.plan.repository import names_chart
from harness.rules.lint.run import STALE_IGNORE, UNMET_EXPECTATION
from harness.system.files import label


class Suppressions:
    def __init__(self, plan: Plan, rules: RuleSet, *, use_baseline: bool = True) -> None:
        self._rules = rules
        self._config = config = plan.config
        self._baseline = config.baseline if use_baseline else None
        self._accepted = read_baseline(self._baseline) if self._baseline else {}
        self._charts = {chart.label: chart for chart in plan.charts}
        self._variants = {case.id: case.variant for case in plan.cases}
        for pattern in config.severity:
            if not self._is_known(pattern) and not self._in_pytest(pattern):
                cause = f"no rule is called {pattern!r}{did_you_mean(pattern, self._rules.ids)}"
                raise config.document.error(cause, "severity", pattern)

    def apply(self, result: CaseResult, case: Case | None = None) -> CaseResult:
        """Drop the expected and the silenced findings, and apply the configured severities."""
        crashes = [found for found in result.findings if found.is_crash]
        others = [found for found in result.findings if not found.is_crash]
        expect = case.expect if case else ()
        expected = [found for found in others if any(matches(rule, found.rule) for rule in expect)]
        findings = self._with_severities(
            found for found in others if not any(matches(rule, found.rule) for rule in expect)
        )
        used: set[object] = set(result.used_silencers)
        kept = self._beyond_baseline(self._unignored(findings, used), used)
        unmet = [rule for rule in expect if not any(matches(rule, found.rule) for found in expected)]
        return replace(
            result,
            findings=(
                *crashes,
                *kept,
                *(self._unmet(rule, case) for rule in unmet if case and not self._in_pytest(rule)),
            ),
            expected=tuple(expected),
            silenced=result.silenced + len(findings) - len(kept),
            used_silencers=frozenset(used),
        )

    def _with_severities(self, findings: Iterable[Finding]) -> list[Finding]:
        """Apply the configured severities. The last pattern that matches decides."""
        rated = []
        for finding in findings:
            levels = [
                level for pattern, level in self._config.severity.items() if matches(pattern, finding.rule)
            ]
            if levels[-1:] != ["off"]:
                rated.append(replace(finding, severity=Severity(levels[-1])) if levels else finding)
        return rated

    def run_findings(
        self, results: Sequence[CaseResult], others: Iterable[Finding], whole: set[str] | None
    ) -> list[Finding]:
        """Return what is left of `others`, which belong to no case, and the stale suppressions.

        `whole` holds the charts whose every case ran, and is None if that is true of all charts.
        """
        used = {silencer for result in results for silencer in result.used_silencers}
        kept = self._unignored(self._with_severities(others), used)
        return [*kept, *self._with_severities(self._stale(results, used, whole))]

    def _stale(
        self, results: Sequence[CaseResult], used: set[object], whole: set[str] | None
    ) -> Iterator[Finding]:
        idle = {annotation_id(found): found for result in results for found in result.idle_annotations}
        yield from (
            found
            for key, found in idle.items()
            if key not in used and (whole is None or found.chart in whole)
        )
        for ignore in self._config.ignores if whole is None else ():
            if ignore not in used and not self._in_pytest(ignore.rule):
                advice = self._no_such_rule(ignore.rule, ", and ")
                message = f"the ignore entry for {ignore.rule} silences nothing{advice}"
                yield STALE_IGNORE.finding(
                    None, None, message, file=self._config.document.file, line=ignore.line
                )
        if baseline := self._baseline:
            # With no config, a run knows only the charts that it was pointed at.
            seen = whole if whole is not None or self._config.file else {result.chart for result in results}
            charts = None if seen is None else {chart_name(chart, baseline) for chart in seen}
            for entry, allowed in self._accepted.items():
                if entry not in used and (charts is None or entry.chart in charts):
                    message = f"the baseline's {entry.rule} in {entry.chart} accepts nothing now"
                    hint = "rewrite the baseline with `helm-harness update --baseline`"
                    yield STALE_IGNORE.finding(
                        None, None, message, hint=hint, file=label(baseline), line=allowed.line
                    )

    def _unignored(self, findings: list[Finding], used: set[object]) -> list[Finding]:
        kept = []
        for finding in findings:
            ignores = [ignore for ignore in self._config.ignores if self._ignores(ignore, finding)]
            used.update(ignores)
            if not ignores:
                kept.append(finding)
        return kept

    def _ignores(self, ignore: Ignore, finding: Finding) -> bool:
        chart = self._charts.get(finding.chart or "")
        fields = [
            (ignore.rule, finding.rule),
            (ignore.object, str(finding.object or "")),
        ]
        paths = [path for path in (finding.path or (), finding.baseline_path) if path is not None]
        case = next(iter(finding.cases), "")
        return (
            all(pattern is None or matches(pattern, text) for pattern, text in fields)
            and (ignore.path is None or any(matches(ignore.path, format_path(path)) for path in paths))
            and (
                ignore.case is None
                or any(matches(ignore.case, n) for n in (case, self._variants.get(case, "")))
            )
            and (
                ignore.chart is None or (chart is not None and names_chart(ignore.chart, chart, self._config))
            )
        )

    def _beyond_baseline(self, findings: list[Finding], used: set[object]) -> list[Finding]:
        if not self._baseline:
            return findings
        entries = [entry_of(finding, self._baseline) for finding in findings]
        used.update(entries)
        counts = Counter(entries)
        covered = {
            entry
            for entry in counts
            if entry in self._accepted and counts[entry] <= self._accepted[entry].times
        }
        return [finding for finding, entry in zip(findings, entries, strict=True) if entry not in covered]

    def _unmet(self, rule: str, case: Case) -> Finding:
        advice = self._no_such_rule(rule, ": ")
        file, line = case.declared_at or (None, None)
        message = f"{rule} is expected, but was not found{advice}"
        finding = UNMET_EXPECTATION.finding(None, None, message, file=file, line=line)
        return replace(finding, chart=case.chart.label, cases=(case.id,))

    def _in_pytest(self, pattern: str) -> bool:
        """Tell whether the pattern may name a rule of the conftest.py, which only pytest loads."""
        family, slash, _ = pattern.partition("/")
        if self._rules.from_conftest or not slash or self._is_known(f"{family}/*"):
            return False
        folder = self._config.folder
        return any(chain(folder.glob("conftest.py"), folder.glob("*/conftest.py")))

    def _no_such_rule(self, pattern: str, lead: str) -> str:
        if self._is_known(pattern):
            return ""
        return f"{lead}there is no such rule{did_you_mean(pattern, self._rules.ids)}"

    def _is_known(self, pattern: str) -> bool:
        return any(matches(pattern, rule) for rule in self._rules.ids)
