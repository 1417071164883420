"""The names of the IANA time zone database."""

from functools import cache


@cache
def _names() -> frozenset[str]:
    from importlib.resources import files

    # The package's list, not this machine's: a verdict must not depend on where it is given.
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="ascii").split())


def is_time_zone(name: str) -> bool:
    return name in _names()
