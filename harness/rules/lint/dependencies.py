"""Checks that `charts/` and the lock file match the dependencies that a chart declares."""

from collections.abc import Iterable
from functools import lru_cache

from harness.model import ChartSource, Finding, Release, Severity
from harness.rules.rule import Rule, check

STALE_DEPENDENCY = Rule(
    "lint/stale-dependency",
    Severity.WARNING,
    "`charts/` or the lock file does not match the dependencies in Chart.yaml, so what was checked may not "
    "be what a fresh checkout builds.",
    "run `helm dependency update` in the chart, or correct Chart.yaml",
    "# charts/ holds db-1.0.0.tgz\ndependencies:\n  - {name: db, version: 1.0.1, repository: file://../db}",
)


@check(STALE_DEPENDENCY)
def stale_dependencies(release: Release) -> Iterable[Finding]:
    source = release.source
    return _findings(source) if source and source.metadata.get("dependencies") else ()


@lru_cache(maxsize=4)
def _findings(source: ChartSource) -> list[Finding]:
    """Return one finding for each dependency at fault, and one for the rest of the lock file."""
    from harness.chart.dependencies import lock_file, place_of
    from harness.chart.lock import lock_mismatches, vendored_mismatches

    mismatches = list(vendored_mismatches(source))
    # Nobody builds the dependencies of a packaged chart.
    if not source.label.endswith((".tgz", ".tar.gz")):
        mismatches += lock_mismatches(source)
    findings = []
    for dependency in dict.fromkeys(dependency for dependency, _ in mismatches):
        message = "; ".join(text for other, text in mismatches if other == dependency)
        file, line = place_of(source.files, dependency) if dependency else (lock_file(source.files), None)
        findings.append(
            STALE_DEPENDENCY.finding(None, None, message, file=source.label_of(file or ""), line=line)
        )
    return findings
