"""Defines what a run of helm-unittest suites reports."""

from harness.model import Severity
from harness.rules.rule import Rule

ASSERTION_FAILED = Rule(
    "unittest/assertion-failed",
    Severity.ERROR,
    "An assertion of a helm-unittest suite does not hold.",
    "correct the template, or the assertion",
    "`equal` expects `spec.replicas` to be 3, and the template writes 2.",
)
CANNOT_FAIL = Rule(
    "unittest/cannot-fail",
    Severity.WARNING,
    "A `notGreaterOrEqual` does not hold. In helm-unittest it always passes, so here it only warns.",
    "correct the template or the assertion; helm-unittest would let this pass",
    "`notGreaterOrEqual` with the value 2, on `replicas: 3`.",
)
NOT_RENDERED = Rule(
    "unittest/not-rendered",
    Severity.ERROR,
    "A test has no output to assert on: Helm or the post-renderer failed, or the output is not YAML.",
    "correct what the message names, or assert the failure with `failedTemplate`",
    "A test leaves out a value that the template marks as `required`.",
)
INVALID_SUITE = Rule(
    "unittest/invalid-suite",
    Severity.ERROR,
    "A suite, or a file that it needs, can't be read, so its tests did not run.",
    "correct what the message names",
    "An assertion that is called `equals`.",
)
IGNORED_KEY = Rule(
    "unittest/ignored-key",
    Severity.WARNING,
    "A suite has a key that the format lacks in that place, so it has no effect.",
    "correct the key's spelling or indentation, or remove it",
    "`documentIndex` is indented under `equal`, and so selects nothing.",
)
NO_SNAPSHOT = Rule(
    "unittest/no-snapshot",
    Severity.WARNING,
    "A snapshot assertion had nothing to compare with, in a command that writes no snapshots.",
    "run `helm-harness unittest` to write it, and commit `__snapshot__`",
    "A new `matchSnapshot` under `helm-harness check`.",
)
