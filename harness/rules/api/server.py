"""Defines the rules that `--server` reports, for which the real API server is the check."""

from harness.model import Severity
from harness.rules.rule import Rule

_REMEDY = "correct the field as the server's message says"

SERVER_SCHEMA = Rule(
    "schema/server-refused",
    Severity.ERROR,
    "With --server: the real API server can't decode the object, for a reason that no offline rule gave.",
    _REMEDY,
    "A field that is unknown to the server's patch release.",
)
SERVER_CREATE = Rule(
    "api/server-refused",
    Severity.ERROR,
    "With --server: the real API server refuses the object, for a reason that no offline rule gave.",
    _REMEDY,
    "A ValidatingAdmissionPolicy whose expression does not compile.",
)
SERVER_UPDATE = Rule(
    "upgrade/server-refused",
    Severity.ERROR,
    "With --server: the real API server refuses the change from the previous release, for a reason that no "
    "offline rule gave.",
    "keep the previous value, or give the object a new name so that Helm replaces it",
    "A change that breaks a CRD's transition rule which we can't evaluate.",
)
