"""Rules that the engine reports: the messages of `helm lint`, and settings that matched nothing."""

from harness.model import Severity
from harness.rules.rule import Rule

HELM_LINT = Rule(
    "lint/helm",
    Severity.WARNING,
    "`helm lint` complains of something that no other rule reports, and that doesn't stop an install.",
    "fix what `helm lint` names",
    "# Chart.yaml\nappVersion: 1.10   # a number, which must be a string",
)
UNMET_EXPECTATION = Rule(
    "lint/unmet-expectation",
    Severity.ERROR,
    "A case lists a rule under `expect` that was not found.",
    "if the fault is fixed, remove it from `expect`; if not, the case no longer reaches it",
    "cases:\n  broken: {set: {image.tag: ''}, expect: [flag/image]}",
)
STALE_IGNORE = Rule(
    "lint/stale-ignore",
    Severity.WARNING,
    "An `ignore` entry, an ignore annotation or a baseline entry silences nothing.",
    "remove it, or correct what it matches",
    "ignore:\n  - {rule: ref/secret, object: Deployment/gone, reason: created by an operator}",
)
