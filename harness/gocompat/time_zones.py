"""The IANA time zone database."""

from datetime import tzinfo
from functools import cache


@cache
def _names() -> frozenset[str]:
    from importlib.resources import files

    # The package's list, not this machine's: a verdict must not depend on where it is given.
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="ascii").split())


def is_time_zone(name: str) -> bool:
    return name in _names()


@cache
def time_zone(name: str) -> tzinfo:
    """Return the time zone of a name that `is_time_zone` knows."""
    from importlib.resources import files
    from zoneinfo import ZoneInfo

    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, name)
