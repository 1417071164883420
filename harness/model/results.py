"""Defines what a case and a whole run found, ready for any report format."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from harness.model import Case, Finding, KubeVersion, Severity
from harness.model.coverage import Coverage


@dataclass(frozen=True)
class CaseResult:
    id: str
    chart: str
    version: KubeVersion
    variant: str = ""
    axes: tuple[tuple[str, str], ...] = ()
    findings: tuple[Finding, ...] = ()
    objects: int = 0
    unchecked: tuple[str, ...] = ()
    """This lists the `apiVersion kind` of each object that was not fully checked against a schema."""
    without_schema: tuple[str, ...] = ()
    """These are the unchecked kinds for which the user can supply a CRD."""
    expected: tuple[Finding, ...] = ()
    """These findings were demanded by the case's `expect`."""
    silenced: int = 0
    used_silencers: frozenset[object] = frozenset()
    idle_annotations: tuple[Finding, ...] = ()
    """These ignore annotations silenced nothing here. They are stale if that holds in every case."""
    coverage: Coverage | None = None
    notes: tuple[str, ...] = ()
    """These notes say what went unchecked or was done another way. The report shows each once."""
    skipped: str | None = None
    """If the case turned out not to apply, this says why."""
    suite: str = ""
    """For a helm-unittest test, this is the suite's file, and `variant` is the test's name."""

    @classmethod
    def of(cls, case: Case, notes: tuple[str, ...] = ()) -> "CaseResult":
        """Return the case's result before anything is found."""
        return cls(case.id, case.chart.label, case.cluster.version, case.variant, case.axes, notes=notes)

    def fails(self, fail_on: Severity = Severity.ERROR) -> bool:
        return any_fails(self.findings, fail_on)


class SkippedCase(NamedTuple):
    id: str
    chart: str
    reason: str


@dataclass(frozen=True)
class Report:
    cases: tuple[CaseResult, ...]
    findings: tuple[Finding, ...]
    """This lists each fault once, with the cases that show it, errors first."""
    skipped: tuple[SkippedCase, ...] = ()
    fail_on: Severity = Severity.ERROR
    notes: tuple[str, ...] = ()
    coverage: Coverage | None = None
    min_coverage: float | None = None
    """The run fails if less than this percentage of the branches is reached."""
    tests: tuple[CaseResult, ...] | None = None
    """These are the helm-unittest tests, skipped ones too, or None if the run has no suites."""

    @property
    def failed(self) -> bool:
        return any_fails(self.findings, self.fail_on) or self.lacks_coverage

    @property
    def exit_status(self) -> int:
        return exit_status(self.findings, self.failed)

    @property
    def lacks_coverage(self) -> bool:
        if self.coverage is None or not self.min_coverage or not (self.cases or self.tests):
            return False
        return not self.coverage.reached or self.coverage.branches.percent < self.min_coverage

    @property
    def by_chart(self) -> dict[str, list[CaseResult]]:
        charts: dict[str, list[CaseResult]] = {}
        for case in self.cases:
            charts.setdefault(case.chart, []).append(case)
        return charts

    @property
    def unchecked(self) -> Counter[str]:
        return Counter(kind for case in self._results for kind in case.unchecked)

    @property
    def without_schema(self) -> list[str]:
        """Return the kinds for which the user can supply a CRD, the commonest first."""
        kinds = Counter(kind for case in self._results for kind in case.without_schema)
        return [kind for kind, _ in kinds.most_common()]

    @property
    def summary(self) -> dict[str, int]:
        severities = Counter(finding.severity for finding in self.findings)
        tests = Counter(map(self.status_of, self.tests or ()))
        counts = {"tests": tests.total(), "passed": tests["passed"], "failed": tests["failed"]}
        return {
            "cases": len(self.cases),
            "objects": sum(case.objects for case in self.cases),
            "unchecked": self.unchecked.total(),
            "errors": severities[Severity.ERROR],
            "warnings": severities[Severity.WARNING],
            "skipped": len(self.skipped) + tests["skipped"],
            "silenced": sum(case.silenced for case in self._results),
        } | ({} if self.tests is None else counts)

    def status_of(self, test: CaseResult) -> str:
        return "failed" if test.fails(self.fail_on) else "skipped" if test.skipped else "passed"

    @property
    def _results(self) -> tuple[CaseResult, ...]:
        return *self.cases, *(self.tests or ())


def exit_status(findings: Iterable[Finding], failed: bool) -> int:
    """Return 2 if a check crashed, and otherwise 1 for a run that failed."""
    return 2 if any(finding.is_crash for finding in findings) else int(failed)


def any_fails(findings: Iterable[Finding], fail_on: Severity) -> bool:
    return any(finding.severity in (Severity.ERROR, fail_on) for finding in findings)
