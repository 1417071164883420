"""Defines what one Helm command does: its writes, its deletions and its faults."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from harness.lifecycle.store import Identity, ObjectStore
from harness.model import FieldPath, Manifest
from harness.model.deployer import Tool


class FaultKind(Enum):
    UNMAPPED = auto()
    """The cluster doesn't serve a custom resource's kind when Helm looks it up."""
    EMPTY_CRD_FILE = auto()
    GENERATED_NAME = auto()
    NOT_OWNED = auto()
    ALREADY_EXISTS = auto()
    MISSING_OBJECT = auto()
    """An object, or one of its keys, is not there when it is needed."""
    HOOK_HANGS = auto()
    HOOK_DELETES = auto()
    """A hook deletes one of the release's objects, and Helm reports no failure."""
    ADMISSION = auto()
    LIST_KEY = auto()
    FIELD_CONFLICT = auto()


class Fault(NamedTuple):
    """Says why a step fails."""

    kind: FaultKind
    manifest: Manifest | None
    path: FieldPath | None
    message: str
    unless: str = ""
    """In this state of the cluster, the step succeeds after all."""
    missing: Identity | None = None
    key: str | None = None
    """If the `missing` object exists, this is the key that it lacks."""
    file: str | None = None


class Write(NamedTuple):
    """Records that Helm sends an object to the API server."""

    new: Manifest
    old: Manifest | None
    """This is the object that the write changes, or None if it creates one."""
    crd: Manifest | None
    """For a custom resource, this is the CRD that the server holds at that moment."""


@dataclass
class Outcome:
    """Holds the result of one command. Helm stops at its first fault; the model goes on, to find them all."""

    command: str
    """The command is `install` or `upgrade`."""
    helm_major: int
    tool: Tool
    store: ObjectStore
    """The store holds the objects that exist afterwards."""
    faults: list[Fault] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    removed: list[Manifest] = field(default_factory=list)
    """The new release lacks these objects of the previous one, whether Helm deletes or keeps them."""
    stale_crds: list[tuple[Manifest, Manifest | None]] = field(default_factory=list)
    """Each CRD in `crds/` that an upgrade leaves out, with the different one that stays, if any."""

    @property
    def changes(self) -> list[tuple[Manifest, Manifest]]:
        """Return each object that is changed in place, before and after."""
        return [(old, new) for new, old, _ in self.writes if old and old.body != new.body]
