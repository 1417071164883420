"""Defines what `--rehearse` reports. The real Helm and a real control plane are the check."""

from harness.model import Severity
from harness.rules.rule import Rule

INSTALL_FAILED = Rule(
    "install/rehearsal-failed",
    Severity.ERROR,
    "With --rehearse: the real `helm install` fails, for a reason that no offline rule gave.",
    "correct what the message names",
    "An object that the chart's own ValidatingAdmissionPolicy denies.",
)
UPGRADE_FAILED = Rule(
    "upgrade/rehearsal-failed",
    Severity.ERROR,
    "With --rehearse: the real `helm upgrade` fails, for a reason that no offline rule gave.",
    "correct what the message names",
    "A field that a controller has taken over since the install.",
)
PODS_REFUSED = Rule(
    "runtime/rehearsal-refused-pods",
    Severity.ERROR,
    "With --rehearse: Helm succeeds, but the control plane refuses a workload's pods. It is a warning if "
    "they lack an object and no cluster is declared.",
    "correct the pod template as the message says",
    "A Deployment whose pods break the namespace's Pod Security level.",
)
INCOMPLETE = Rule(
    "install/rehearsal-incomplete",
    Severity.WARNING,
    "With --rehearse: a step needs something that only a working cluster has, so its outcome is unknown.",
    "try this step on a real cluster",
    "A custom resource that needs its CRD's conversion webhook.",
)
