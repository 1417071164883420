"""Defines a policy, and the check that applies it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harness.model import FieldPath, Finding, Json, Release, Severity
from harness.plan.yaml_document import YamlDocument
from harness.policy.matching import Match
from harness.rules.rule import Check, Rule

if TYPE_CHECKING:
    from harness.policy.violations import PolicyViolation

NOT_EVALUATED = Rule(
    "lint/policy-not-evaluated",
    Severity.WARNING,
    "A policy's CEL has no value for what it selected, or it misspells a kind, so that went unchecked.",
    "guard a field that may be absent with has() or `.?field.orValue(default)`, or narrow the match",
    "require: object.spec.replicas > 1    # on a Deployment that leaves replicas out",
)


class CelRequirement:
    """Holds CEL that must be true of all that a `match` selects. CEL is imported only once something does."""

    def __init__(self, entry: Json) -> None:
        self.entry = entry
        self.match = Match(entry.get("match") or {})

    def problems(self) -> Iterator[tuple[FieldPath, str]]:
        """Yield the path of each part of the entry that can't work, and the reason."""
        from harness.policy.violations import compile_errors

        if key := self.match.conflict():
            yield ("match", key), f"match: {key!r} does not go with the scope {self.match.scope!r}"
        yield from compile_errors(self.entry, self.match.scope)

    def violations(self, release: Release) -> Iterator["PolicyViolation"]:
        if selected := self.match.select(release):
            from harness.policy.violations import find_violations

            yield from find_violations(self.entry, self.match.scope, selected, release)


@dataclass(frozen=True, eq=False)
class Policy:
    rule: Rule
    requirement: CelRequirement
    source: YamlDocument
    index: int
    """This is the policy's position in `source`."""

    @property
    def check(self) -> Check:
        return Check((self.rule, NOT_EVALUATED), self.run)

    def run(self, release: Release) -> Iterator[Finding]:
        for written, meant in self.requirement.match.misspelt_kinds(release):
            yield NOT_EVALUATED.finding(
                None,
                None,
                f"{self.rule.id} matches the unknown kind {written!r}; did you mean {meant!r}?",
                hint="spell the kind as the objects do",
                file=self.source.file,
                line=self.source.line(self.index, "match"),
            )
        for violation in self.requirement.violations(release):
            if violation.cause:
                message = f"{self.rule.id} could not be evaluated: {violation.cause}"
                yield violation.finding(NOT_EVALUATED, message, violation.hint)
            else:
                yield violation.finding(self.rule, violation.message, violation.hint)
