"""Converts a chart's snapshot to and from its files: an index of its cases, and a file for each object.

An object's file holds each form that the object takes, once, with the cases that render it.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from harness.gocompat.yaml import YamlError, load
from harness.kube.manifests import split_documents
from harness.model import HarnessError, Json
from harness.model.paths import dig_list, dig_text
from harness.snapshot.serializer import canonical_json, to_yaml
from harness.system.files import decode

FORMAT = 1
INDEX = "cases.yaml"

_FORMAT_KEY = "helm-harness-snapshot"
_HEADER = f"{_FORMAT_KEY}: {FORMAT}  # written by `helm-harness update`\n"
_MARKER = re.compile(rf"^{_FORMAT_KEY}:\s*[\"']?(\d{{1,9}})\b", re.MULTILINE)
_ALL = "all"
_LONGEST_NAME = 100
_WINDOWS_DEVICE = re.compile(r"^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))")


class CaseKey(NamedTuple):
    variant: str
    kube_version: str

    def __str__(self) -> str:
        return f"{self.variant} on {self.kube_version}"


Snapshot: TypeAlias = dict[CaseKey, list[str]]
"""A snapshot maps each case of a chart to its masked objects, as sorted canonical JSON."""


class DamagedSnapshot(HarnessError):
    """A snapshot file can't be read, as happens after a merge conflict."""

    def __str__(self) -> str:
        return f"{super().__str__()}: restore it, or run `helm-harness update` on all of the chart's cases"


def format_of(data: bytes) -> int | None:
    """Return the format number of a file that `update` wrote, or None for any other file."""
    head = data[:1024]
    utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    marker = _MARKER.search(head.decode("utf-16" if utf16 else "utf-8-sig", "replace"))
    return int(marker[1]) if marker else None


def safe_name(text: str) -> str:
    """Turn a text into a file name that is valid in every file system and is never a path."""
    name = re.sub(r"[^a-z0-9._-]|^\.|\.$", "_", text.lower()[:_LONGEST_NAME])
    return _WINDOWS_DEVICE.sub("_", name) or "_"


def file_name(body: Json) -> str:
    name = dig_text(body, "metadata", "name") or "unnamed"
    return safe_name(f"{dig_text(body, 'kind')}.{name}") + ".yaml"


def to_files(snapshot: Snapshot) -> dict[str, bytes]:
    if not snapshot:
        return {}
    versions = _versions(snapshot)
    users: dict[tuple[str, int], list[CaseKey]] = defaultdict(list)
    for key in sorted(snapshot):
        for text, count in Counter(snapshot[key]).items():
            for copy in range(count):
                users[text, copy].append(key)
    files: dict[str, str] = defaultdict(lambda: _HEADER)
    files[INDEX] += "cases:\n" + "".join(f"  {_entry(*item)}\n" for item in versions.items())
    for (text, _), keys in users.items():
        body = json.loads(text)
        files[file_name(body)] += f"---\n{_cases_field(keys, versions)}{to_yaml({'object': body})}"
    files[INDEX] += to_yaml({"files": sorted(files.keys() - {INDEX})})
    return {name: text.encode() for name, text in files.items()}


def _versions(keys: Iterable[CaseKey]) -> dict[str, list[str]]:
    versions = defaultdict(list)
    for key in sorted(keys):
        versions[key.variant].append(key.kube_version)
    return versions


def _cases_field(keys: list[CaseKey], versions: dict[str, list[str]]) -> str:
    """Return an object's `cases` field. It names only what it must, so a new case changes few files."""
    own = _versions(keys)
    if own == versions:
        return f"cases: {_ALL}\n"
    entries = (_entry(name, _ALL if some == versions[name] else some) for name, some in own.items())
    return "cases:\n" + "".join(f"  {entry}\n" for entry in entries)


def _entry(variant: str, versions: list[str] | str) -> str:
    spelled = versions if isinstance(versions, str) else json.dumps(versions)
    return to_yaml({variant: 0}).removesuffix("0\n").replace("\n", "\n  ") + spelled


def stored_cases(files: Mapping[str, bytes], folder: str) -> list[CaseKey]:
    """Return the cases that the index lists. `folder` is only used in messages."""
    return list(_keys(_index(files, folder).get("cases"), {}, f"{folder}/{INDEX}", 1))


def from_files(files: Mapping[str, bytes], folder: str) -> Snapshot:
    snapshot: Snapshot = {key: [] for key in stored_cases(files, folder)}
    versions = _versions(snapshot)
    for name in sorted(files.keys() - {INDEX, *stray_files(files, folder)}):
        label = f"{folder}/{name}"
        for line, document in _documents(files[name], label):
            if _FORMAT_KEY in document:
                continue
            if not isinstance(body := document.get("object"), dict):
                raise DamagedSnapshot("this part of the snapshot has no `object`", label, line)
            text = canonical_json(body)
            for key in snapshot.keys() & _keys(document.get("cases"), versions, label, line):
                snapshot[key].append(text)
    return {key: sorted(texts) for key, texts in snapshot.items()}


def stray_files(files: Mapping[str, bytes], folder: str) -> list[str]:
    """Return the files that the index does not list, such as a copy or what a merge left behind."""
    listed = dig_list(_index(files, folder), "files")
    return sorted(name for name in files if name != INDEX and name not in listed)


def _index(files: Mapping[str, bytes], folder: str) -> Json:
    documents = _documents(files[INDEX], f"{folder}/{INDEX}") if INDEX in files else ()
    return next((document for _, document in documents), {"cases": {}})


def _documents(data: bytes, file: str) -> Iterator[tuple[int, Json]]:
    for line, part in split_documents(decode(data, file)):
        try:
            document = load(part)
        except YamlError as error:
            raise DamagedSnapshot(f"not valid YAML ({error.cause})", file, line + error.line - 1) from None
        if isinstance(document, dict):
            yield line, document
        elif document is not None:
            raise DamagedSnapshot("this part of the snapshot is not a map", file, line)


def _keys(field: Any, versions: dict[str, list[str]], file: str, line: int) -> Iterator[CaseKey]:
    entries = versions if field == _ALL else field
    if not isinstance(entries, dict):
        raise DamagedSnapshot("`cases` must be `all` or a map", file, line)
    for variant, listed in entries.items():
        some = versions.get(variant, []) if listed == _ALL else listed
        if not isinstance(some, list) or not all(isinstance(version, str) for version in some):
            raise DamagedSnapshot(f"the versions of {variant} must be `all` or a list of strings", file, line)
        yield from (CaseKey(variant, version) for version in some)
