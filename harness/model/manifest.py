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
    """Records a key that is written twice in one map. Lines count from 1 within the document."""

    path: FieldPath
    first_line: int
    last_line: int


@dataclass(frozen=True, eq=False)
class Manifest:
    """Holds one Kubernetes object. `body` keeps its nulls, may be malformed, and must not be changed."""

    body: Json
    text: str = ""
    """This is the YAML document that holds the object."""
    file: str | None = None
    """This is the template that wrote the object, or the file that holds it, as reports print it."""
    line: int = 1
    """`text` starts at this line of that file, or of that template's output."""
    prefix: FieldPath = ()
    """The object lies at this path in `text`, such as `("items", 2)` inside a `kind: List`."""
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

    @cached_property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @cached_property
    def namespace(self) -> str | None:
        """Return the namespace as written. `Release.namespace_of` gives the effective one."""
        return dig_text(self.body, "metadata", "namespace") or None

    @property
    def labels(self) -> Json:
        return dig_map(self.body, "metadata", "labels")

    @property
    def annotations(self) -> Json:
        return dig_map(self.body, "metadata", "annotations")

    @cached_property
    def hooks(self) -> tuple[str, ...]:
        """Return the Helm hook events that create the object, or nothing for an ordinary object."""
        events = dig_text(self.annotations, "helm.sh/hook").split(",")
        return tuple(event.strip() for event in events if event.strip())

    @property
    def ref(self) -> ObjectRef:
        return ObjectRef(self.api_version, self.kind, self.namespace, self.name)

    @property
    def content(self) -> object:
        """Return a cache key that is the same for objects that were read from the same text."""
        return (self.text, self.prefix) if self.text else self

    def __repr__(self) -> str:
        return f"<Manifest {self.ref}>"


@dataclass(frozen=True)
class Unreadable:
    """Describes a document that is not an object: broken YAML, or a scalar or list at the top."""

    cause: str
    file: str | None
    line: int
    """The line counts within the file, or within the template's output."""
