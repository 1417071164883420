"""Matches the findings of one render with those of another."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from harness.model import Finding

Identity = Callable[[Finding], Hashable]


def without_counterparts(
    findings: Sequence[Finding], known: Sequence[Finding], identities: Iterable[Identity]
) -> list[Finding]:
    """Return the findings that are left after pairing them off with `known`, by each identity in turn."""
    left, spare = list(findings), list(known)
    for identity in identities:
        left, spare = _without(left, spare, identity), _without(spare, left, identity)
    return left


def _without(findings: list[Finding], others: list[Finding], identity: Identity) -> list[Finding]:
    counts = Counter(map(identity, others))
    kept = []
    for finding in findings:
        counts[identity(finding)] -= 1
        if counts[identity(finding)] < 0:
            kept.append(finding)
    return kept
