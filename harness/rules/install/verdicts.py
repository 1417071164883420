"""Judges a release by the Helm in use, and warns of what only the other major version does."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from harness.lifecycle import Outcome, outcome_of
from harness.model import Finding, Release, Severity
from harness.model.deployer import Tool

_MAJORS = 3, 4


def for_each_helm(
    release: Release, judge: Callable[[Release, Outcome], Iterable[Finding]]
) -> Iterator[Finding]:
    """Yield what `judge` finds under the release's Helm, then as warnings what only the other adds."""
    own = list(judge(release, outcome_of(release)))
    yield from own
    places = {(finding.manifest, finding.path, finding.file) for finding in own}
    for major in _MAJORS if release.helm_major in _MAJORS else ():
        for finding in judge(release, outcome_of(release, major)) if major != release.helm_major else ():
            if (finding.manifest, finding.path, finding.file) not in places:
                message = f"only with Helm {major}, {finding.message}"
                yield replace(finding, severity=Severity.WARNING, message=message)


def failing(outcome: Outcome, reason: str, unless: str = "") -> tuple[str, Severity]:
    """Return the message and severity of a finding that says why the command fails."""
    command = "the sync" if outcome.tool is Tool.ARGO else f"`helm {outcome.command}`"
    if unless:
        return f"{command} fails unless {unless}: {reason}", Severity.WARNING
    return f"{command} fails: {reason}", Severity.ERROR
