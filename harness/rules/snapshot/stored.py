"""Defines the rules for a snapshot that differs from the output, is missing or is unused."""

from harness.model import Severity
from harness.rules.rule import Rule

CHANGED = Rule(
    "snapshot/changed",
    Severity.ERROR,
    "An object differs from its snapshot, or was added or removed.",
    "if the change is intended, run `helm-harness update` and commit the snapshots",
    "spec.replicas\n- 2\n+ 3",
)
MISSING = Rule(
    "snapshot/missing",
    Severity.ERROR,
    "A case has no snapshot.",
    "run `helm-harness update` and commit the snapshots",
    "A case or a Kubernetes version was added to harness.yaml, and `update` was not run.",
)
UNUSED = Rule(
    "snapshot/unused",
    Severity.ERROR,
    "A snapshot belongs to a chart or case that no longer exists.",
    "run `helm-harness update` to remove it",
    "A case was removed from harness.yaml, and `update` was not run.",
)
