"""Reads, compares and writes helm-unittest's `__snapshot__` files."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from harness.gocompat import yaml_v3
from harness.gocompat.yaml import YamlError
from harness.gocompat.yaml_v3_writer import dump, scalar_text
from harness.model import HarnessError
from harness.system.files import first_link, label, read_text, write_atomically
from harness.unittest.comparisons import is_equal

Snapshots = dict[str, dict[int, str]]
"""Snapshots are keyed by the test's name, and then by their number in the test, from 1."""


def read_snapshots(path: Path) -> Snapshots:
    """Return the snapshots in a file, which may not exist. Raises HarnessError."""
    try:
        data = yaml_v3.load(read_text(path)) if os.path.exists(path) else None  # noqa: PTH110 - never raises
    except YamlError as error:
        raise HarnessError(f"not valid YAML: {error.cause}", label(path), error.line) from None
    if not isinstance(data, dict | None) or not all(map(_is_numbered, (data or {}).values())):
        raise HarnessError("not a snapshot file: it must map each test to its numbered texts", label(path))
    return {scalar_text(name): texts for name, texts in (data or {}).items()}


def _is_numbered(texts: Any) -> bool:
    return isinstance(texts, dict) and all(type(n) is int and type(text) is str for n, text in texts.items())


def snapshot_of(value: Any) -> str:
    return dump(_without_leading_breaks(value))


def _without_leading_breaks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_leading_breaks(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_leading_breaks, value))
    return value.lstrip("\n") if isinstance(value, str) else value


def value_of(snapshot: str) -> Any:
    """Return the data in a snapshot, or its text if that is not YAML."""
    try:
        return yaml_v3.load(snapshot)
    except YamlError:
        return snapshot


def is_same(stored: str, taken: str) -> bool:
    """Compare by content, since versions of helm-unittest lay the same data out differently."""
    return stored == taken or is_equal(value_of(stored), value_of(taken))


def write_snapshots(path: Path, taken: Snapshots, *, replace_all_but: Collection[str] | None) -> int:
    """Add the snapshots that the file lacks, and return how many were added, changed or removed.

    Given the tests to leave alone, this also replaces the changed snapshots and removes the unused ones.
    """
    stored = read_snapshots(path)
    updated = {name: texts | stored.get(name, {}) for name, texts in taken.items() if texts}
    if replace_all_but is None:
        updated = stored | updated
    else:
        for name, texts in updated.items():
            new = taken[name].items()
            updated[name] = {n: texts[n] if is_same(texts[n], text) else text for n, text in new}
        updated |= {name: texts for name, texts in stored.items() if name in replace_all_but}
    before, after = (
        {(name, n): text for name in each for n, text in each[name].items()} for each in (stored, updated)
    )
    changed = {key for key, _ in before.items() ^ after.items()}
    if changed:
        if link := first_link(path, path.parent.parent):
            raise HarnessError("a snapshot is never written through a symbolic link", label(link))
        write_atomically(path, dump(updated).encode(errors="replace"))
    return len(changed)
