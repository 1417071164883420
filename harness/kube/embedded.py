"""Finds and parses the files inside ConfigMaps and Secrets, and the containers that mount them."""

import base64
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from harness.gocompat.yaml import Expansion, YamlError, read
from harness.kube.manifests import output_line, split_documents
from harness.kube.pods import Container, Pod, pods_in
from harness.model import FieldPath, Key, Manifest, Release
from harness.model.manifest import DuplicateKey
from harness.model.paths import dig_list, dig_map, dig_text, select
from harness.system.memoize import memoize

_FORMATS = {".yaml": "yaml", ".yml": "yaml", ".json": "json", ".toml": "toml"}
# Each field that holds files, and whether it is base64.
_FIELDS = {
    "ConfigMap": {"data": False, "binaryData": True},
    "Secret": {"data": True, "stringData": False},
}
_NAMES_A_KIND = re.compile(r"""^kind:[ \t]|"kind"[ \t]*:""", re.MULTILINE)


class Content(NamedTuple):
    documents: tuple[Any, ...] = ()
    """The documents are JSON data, without the empty ones. They are shared, so never change them."""
    error: str | None = None
    """This says why the text does not parse. It may quote the text, so never show it for a Secret."""
    line: int | None = None
    """This is the line of the error within the file."""
    duplicates: tuple[DuplicateKey, ...] = ()
    """A YAML map has these keys twice. Their lines count within the file."""


@dataclass(frozen=True, eq=False)
class EmbeddedFile:
    owner: Manifest
    field: str
    key: str
    text: str

    @property
    def path(self) -> FieldPath:
        return self.field, Key(self.key)

    @property
    def secret(self) -> bool:
        return self.owner.kind == "Secret"

    @property
    def format(self) -> str | None:
        """Return `yaml`, `json` or `toml`, if the key's extension says so."""
        return format_of(self.key)

    @cached_property
    def content(self) -> Content:
        """Return the file parsed by its format, or as YAML if its key names none, like `config.conf`."""
        return parse(self.text, self.format or "yaml")

    @cached_property
    def typed_documents(self) -> list[dict[str, Any]]:
        """Return the documents that have a `kind`, without parsing a file that has none."""
        if not _NAMES_A_KIND.search(self.text) and not self.text.startswith("{kind"):
            return []
        return [document for document in self.content.documents if dig_text(document, "kind")]

    def output_line(self, line: int | None) -> int | None:
        """Return where one of the file's lines stands in the rendered output, if it is there unchanged."""
        if line is None or not self.owner.text:
            return None
        found = output_line(self.owner, self.path) + line
        own = self.text.split("\n")[line - 1 : line]
        written = self.owner.text.split("\n")[found - self.owner.line : found - self.owner.line + 1]
        return found if own and written and own[0].strip() == written[0].strip() != "" else None


class Mount(NamedTuple):
    pod: Pod
    container: Container
    location: str
    """This is the file's path inside the container."""


def format_of(name: str) -> str | None:
    return _FORMATS.get(posixpath.splitext(name)[1].lower())


@memoize(8 * 2**20, size=lambda text, _: len(text))
def parse(text: str, format_name: str) -> Content:
    text = text.removeprefix("\ufeff")
    try:
        return {"yaml": _yaml, "json": _json, "toml": _toml}[format_name](text)
    except RecursionError:
        return Content(error="nested too deeply")


def _yaml(text: str) -> Content:
    documents = []
    duplicates = []
    aliased = Expansion()
    for line, part in split_documents(text):
        try:
            document = read(part)
            aliased = aliased.plus(document.aliased)
        except YamlError as error:
            return Content(error=error.cause, line=line + error.line - 1)
        if document.value is not None:
            documents.append(document.value)
        for path, first, last in document.duplicates:
            duplicates.append(DuplicateKey(path, line + first - 1, line + last - 1))
    return Content(tuple(documents), duplicates=tuple(duplicates))


def _json(text: str) -> Content:
    try:
        return Content((json.loads(text, strict=False),) if text.strip() else ())
    except json.JSONDecodeError as error:
        return Content(error=error.msg, line=error.lineno)
    except ValueError:
        return Content(error="a number is too long")


def _toml(text: str) -> Content:
    try:
        return Content((json.loads(json.dumps(tomllib.loads(text), default=str)),))
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        return Content(error=cause, line=int(line[1]) if line else None)


def files_of(manifest: Manifest) -> list[EmbeddedFile]:
    """Return the entries of a ConfigMap or Secret that are text, and nothing for another kind."""
    files = {}
    for field, encoded in ({} if manifest.group else _FIELDS.get(manifest.kind, {})).items():
        for key, value in dig_map(manifest.body, field).items():
            if isinstance(value, str) and (text := _decoded(value) if encoded else value) is not None:
                files[key] = EmbeddedFile(manifest, field, key, text)
    return list(files.values())


def _decoded(value: str) -> str | None:
    try:
        return base64.b64decode(re.sub("[\r\n]", "", value), validate=True).decode()
    except ValueError:
        return None


def embedded_files(release: Release) -> list[EmbeddedFile]:
    """Return every embedded file of a release. Call it through `release.derived`, which caches it."""
    return [file for manifest in release.manifests for file in files_of(manifest)]


def mounts_of(file: EmbeddedFile, release: Release) -> list[Mount]:
    """Return where the release's containers see a file, through `items`, `subPath` and projected volumes."""
    return [
        Mount(pod, container, location)
        for pod in pods_in(release.manifests)
        if release.namespace_of(pod.owner) == release.namespace_of(file.owner)
        for volume in dig_list(pod.spec, "volumes")
        for inside in _paths_in_volume(file, volume)
        for container in pod.containers
        for mount in dig_list(container.body, "volumeMounts")
        if dig_text(mount, "name") == dig_text(volume, "name") and (location := _location(mount, inside))
    ]


def _paths_in_volume(file: EmbeddedFile, volume: Any) -> Iterator[str]:
    field = "secret" if file.secret else "configMap"
    for _, source in (*select(volume, field), *select(volume, "projected", "sources", "*", field)):
        if (dig_text(source, "name") or dig_text(source, "secretName")) == file.owner.name:
            items = dig_list(source, "items") or [{"key": file.key, "path": file.key}]
            yield from (dig_text(item, "path") for item in items if dig_text(item, "key") == file.key)


def _location(mount: Any, inside: str) -> str | None:
    inside, part = posixpath.normpath(inside), posixpath.normpath(dig_text(mount, "subPath"))
    if part != "." and not f"{inside}/".startswith(f"{part}/"):
        return None
    below = inside if part == "." else inside[len(part) :]
    return posixpath.normpath("/" + f"{dig_text(mount, 'mountPath')}/{below}".lstrip("/"))
