"""One policy, and the check that applies it."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness.model import Finding, Release, Severity
from harness.plan.located import Located
from harness.policy.requirement import CelRequirement
from harness.rules.rule import Check, Rule

NOT_EVALUATED = Rule(
    "lint/policy-not-evaluated",
    Severity.WARNING,
    "A policy's CEL has no value for what it selected, or it misspells a kind, so that went unchecked.",
    "guard a field that may be absent with has() or `.?field.orValue(default)`, or narrow the match",
    "require: object.spec.replicas > 1    # on a Deployment that leaves replicas out",
)


@dataclass(frozen=True, eq=False)
class Policy:
    rule: Rule
    requirement: CelRequirement
    source: Located
    index: int
    """Its place in `source`."""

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
                yield NOT_EVALUATED.finding(
                    violation.manifest, violation.path, message, hint=violation.hint or None
                )
            else:
                severity = None if violation.certain else Severity.WARNING
                finding = self.rule.finding(
                    violation.manifest,
                    violation.path,
                    violation.message,
                    hint=violation.hint,
                    severity=severity,
                )
                yield violation.explained(finding)
