"""One policy, and the check that applies it."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness.model import Finding, Release, Severity
from harness.plan.located import Located
from harness.policy.expressions import ExpressionError
from harness.policy.requirement import Requirement, Target
from harness.rules.rule import Check, Rule

NOT_EVALUATED = Rule(
    "lint/policy-not-evaluated",
    Severity.WARNING,
    "A policy's CEL has no value for something that the policy selected, so that went unchecked.",
    "guard a field that may be absent with has() or `.?field.orValue(default)`, or narrow the match",
    "require: object.spec.replicas > 1    # on a Deployment that leaves replicas out",
)


@dataclass(frozen=True, eq=False)
class Policy:
    rule: Rule
    requirement: Requirement
    source: Located
    index: int
    """Its place in `source`."""

    @property
    def check(self) -> Check:
        return Check((self.rule, NOT_EVALUATED), self.run)

    def run(self, release: Release) -> Iterator[Finding]:
        for target in self.requirement.targets(release):
            try:
                if target.holds("when") and not target.holds("require"):
                    yield self._violation(target)
            except ExpressionError as error:
                message = f"{self.rule.id} could not be evaluated: {error}"
                yield NOT_EVALUATED.finding(target.subject.manifest, target.path(), message)

    def _violation(self, target: Target) -> Finding:
        entry = self.requirement.entry
        return self.rule.finding(
            target.subject.manifest,
            target.path(),
            target.fill(entry["message"]),
            hint=target.fill(entry.get("hint", "")),
            severity=None if target.holds("error-if") else Severity.WARNING,
        )
