"""Rules written in Python that installed packages offer through an entry point."""

from types import ModuleType

from harness.model import HarnessError
from harness.rules.rule import Check

ENTRY_POINT_GROUP = "helm_harness.rules"


def installed_checks() -> list[Check]:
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
