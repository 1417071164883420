"""Models `helm install` and `helm upgrade` as steps over a set of stored objects. It starts no process."""

from harness.lifecycle.outcome import Fault, FaultKind, Outcome, Write
from harness.lifecycle.steps import install_of, outcome_of

__all__ = ["Fault", "FaultKind", "Outcome", "Write", "install_of", "outcome_of"]
