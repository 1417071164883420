"""Defines the rendered objects and containers that a test or a Python rule sees."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from harness.kube import embedded, flags, pods
from harness.model import FieldPath, Manifest
from harness.model.paths import dig_text

__tracebackhide__ = True

T = TypeVar("T")


@dataclass(frozen=True)
class Problem:
    """A Python rule yields this. `problem()` of an object or container makes one with its location."""

    message: str
    object: "Object | None" = None
    path: FieldPath = ()


def only(candidates: Iterable[T], wanted: Callable[[T], bool], described: str, place: str) -> T:
    """Return the one match. No match or several fail the test with a list of what is there."""
    everything = list(candidates)
    found = [each for each in everything if wanted(each)]
    if len(found) == 1:
        return found[0]
    listing = "".join(f"\n  {each}" for each in found or everything) or " nothing"
    if found:
        raise AssertionError(f"{len(found)} matches for {described} in {place}:{listing}")
    raise AssertionError(f"no {described} in {place}, which has:{listing}")


class _Fields(Mapping[str, Any]):
    """Exposes the YAML's own fields as a read-only mapping."""

    def __init__(self, body: dict[str, Any]) -> None:
        self._shared = body

    @cached_property
    def body(self) -> dict[str, Any]:
        """Return a copy of the data, so that changing it affects no other test or rule."""
        return deepcopy(self._shared)

    def __getitem__(self, key: str) -> Any:
        return self.body[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._shared)

    def __len__(self) -> int:
        return len(self._shared)


class Container(_Fields):
    def __init__(self, owner: "Object", container: pods.Container) -> None:
        super().__init__(container.body)
        self._container = container
        self.owner = owner
        self.name = dig_text(container.body, "name")
        self.image = dig_text(container.body, "image")

    @property
    def flags(self) -> dict[str, str]:
        """Return each flag's last value by its name without dashes, "" for a switch. Reads `sh -c`."""
        return {flag.name: flag.value or "" for flag in flags.command_line(self._container).flags}

    def flag_items(self, name: str) -> list[str]:
        """Return the items of a comma list, over all repeats of the flag."""
        return flags.command_line(self._container).items(name)

    @property
    def feature_gates(self) -> dict[str, bool]:
        return flags.command_line(self._container).gates()

    @property
    def env(self) -> dict[str, str | None]:
        """Return the variables with `$(VAR)` expanded. A value known only at run time is None."""
        return flags.environment(self._container)

    def problem(self, message: str, *path: str | int) -> Problem:
        return Problem(message, self.owner, (*self._container.path, *path))

    def __repr__(self) -> str:
        return self.name


class Object(_Fields):
    def __init__(self, manifest: Manifest) -> None:
        super().__init__(manifest.body)
        self._manifest = manifest
        self.api_version = manifest.api_version
        self.kind = manifest.kind
        self.name = manifest.name
        self.namespace = manifest.namespace
        self.labels = dict(manifest.labels)
        self.annotations = dict(manifest.annotations)
        self.file = manifest.file

    @property
    def containers(self) -> list[Container]:
        """Return the containers and then the init containers of a Pod or a workload."""
        pod = pods.pod_of(self._manifest)
        return [Container(self, container) for container in pod.containers] if pod else []

    def container(self, name: str | None = None) -> Container:
        """Return the container with this name, or the only one."""
        described = f"container {name}" if name else "container"
        return only(self.containers, lambda each: name in (None, each.name), described, repr(self))

    def text(self, key: str) -> str:
        """Return an entry of a ConfigMap or Secret, decoded."""
        return self._file(key).text

    def config(self, key: str) -> Any:
        """Parse an entry by its extension, or else as YAML. Several documents give a list."""
        content = self._file(key).content
        if content.error:
            cause = "" if self.kind == "Secret" else f": {content.error}"
            raise AssertionError(f"{key} in {self!r} does not parse, at its line {content.line}{cause}")
        return deepcopy(
            list(content.documents) if len(content.documents) > 1 else next(iter(content.documents), None)
        )

    def problem(self, message: str, *path: str | int) -> Problem:
        return Problem(message, self, path)

    def _file(self, key: str) -> embedded.EmbeddedFile:
        files = {file.key: file for file in embedded.files_of(self._manifest)}
        return files[only(files, key.__eq__, f"key {key}", repr(self))]

    def __repr__(self) -> str:
        return str(self._manifest.ref)
