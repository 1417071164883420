"""Rules written in Python that installed packages offer through an entry point."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from harness.model import HarnessError
from harness.rules.rule import Check

ENTRY_POINT_GROUP = "helm_harness.rules"


def installed_checks() -> list[Check]:
    if not any(ENTRY_POINT_GROUP.encode() in text for text in _entry_point_files()):
        return []
    from importlib.metadata import entry_points

    checks: list[Check] = []
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            loaded = entry.load()
        except Exception as error:
            raise HarnessError(f"the rules of {entry.value} can't be loaded: {error!r}") from None
        members = vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded]
        found = [member for member in members if isinstance(member, Check)]
        if not found:
            raise HarnessError(f"the entry point {entry.value} holds no rule")
        checks += found
    return checks


def _entry_point_files() -> Iterator[bytes]:
    """Nearly always no package offers rules, and importlib.metadata takes ten times as long to say so."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):  # noqa: PTH208 - thousands of names
                if name.endswith((".dist-info", ".egg-info")):
                    with suppress(OSError):
                        yield Path(folder, name, "entry_points.txt").read_bytes()
