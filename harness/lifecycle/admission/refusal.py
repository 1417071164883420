"""Defines the answer of an admission plugin that refuses an object."""

from typing import NamedTuple

from harness.lifecycle.store import Identity
from harness.model import FieldPath, Manifest


class Refusal(NamedTuple):
    plugin: str
    """This is the API server's name for the plugin, such as `LimitRanger`."""
    path: FieldPath
    message: str
    missing: Identity | None = None
    """The absence of this object is the cause. A real cluster may have one that nobody declared."""
    quota: Manifest | None = None
    """This quota refuses the object, but only once its controller has seen the quota."""


def lacks(plugin: str, path: FieldPath, missing: Identity) -> Refusal:
    return Refusal(plugin, path, f"there is no {missing}", missing)
