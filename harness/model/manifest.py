"""Defines a manifest: one Kubernetes object, and where its text came from."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from harness.model.paths import FieldPath, Json, dig_map, dig_text


class ObjectRef(NamedTuple):
    api_version: str
    kind: str
    namespace: str | None
    name: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"


class DuplicateKey(NamedTuple):
    """A key written twice in one map. Lines count from 1 within the document's text."""

    path: FieldPath
    first_line: int
    last_line: int


@dataclass(frozen=True, eq=False)
class Manifest:
    """An object as Go reads it. `body` keeps its nulls, may be malformed, and is shared: never change it."""

    body: Json
    text: str = ""
    """The YAML document that holds the object."""
    file: str | None = None
    """The template that wrote it, or the file that holds it, as reports print it."""
    line: int = 1
    """Where `text` starts in that file, or in that template's output."""
    prefix: FieldPath = ()
    """Where the object lies in `text`: `("items", 2)` inside a `kind: List`."""
    duplicates: tuple[DuplicateKey, ...] = ()

    @cached_property
    def api_version(self) -> str:
        return dig_text(self.body, "apiVersion")

    @cached_property
    def kind(self) -> str:
        return dig_text(self.body, "kind")

    @cached_property
    def name(self) -> str:
        return dig_text(self.body, "metadata", "name")

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def namespace(self) -> str | None:
        """The namespace as written; `Release.namespace_of` gives the one that it lands in."""
        return dig_text(self.body, "metadata", "namespace") or None

    @property
    def labels(self) -> Json:
        return dig_map(self.body, "metadata", "labels")

    @property
    def annotations(self) -> Json:
        return dig_map(self.body, "metadata", "annotations")

    @property
    def hooks(self) -> tuple[str, ...]:
        """The Helm hook events that create the object; empty for an ordinary one."""
        events = dig_text(self.annotations, "helm.sh/hook").split(",")
        return tuple(event.strip() for event in events if event.strip())

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef(self.api_version, self.kind, self.namespace, self.name)

    def __repr__(self) -> str:
        return f"<Manifest {self.ref}>"


@dataclass(frozen=True)
class Unreadable:
    """A document that is no object: broken YAML, or a scalar or list at the top."""

    cause: str
    file: str | None
    line: int
    """In the file, or in the template's output."""
