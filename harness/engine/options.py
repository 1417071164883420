"""How to run, as opposed to what."""

import os
from dataclasses import dataclass, field

from harness.model import Severity
from harness.rules.rule import Check


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Options:
    jobs: int = field(default_factory=usable_cores)
    cache: bool = True
    offline: bool = False
    helm_version: str | None = None
    server: bool = False
    coverage: bool = False
    min_coverage: float | None = None
    fail_on: Severity = Severity.ERROR
    python_checks: tuple[Check, ...] = ()
    """From conftest.py; those of installed packages are found by the session."""
