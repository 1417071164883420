"""Reads and writes the snapshot of one render as one file, which is how a pytest test keeps it."""

from collections.abc import Iterable
from pathlib import Path

from harness.kube.manifests import parse_manifests
from harness.model import HarnessError, Json
from harness.snapshot.layout import file_name
from harness.snapshot.serializer import canonical_json, to_yaml
from harness.system.files import label, read_text

_MARK = "# helm-harness test snapshot, format "
_HEADER = f"{_MARK}1: written by `pytest --harness-update`\n"


def single_text(bodies: Iterable[Json]) -> str:
    ordered = sorted(bodies, key=lambda body: (file_name(body), canonical_json(body)))
    return _HEADER + "".join(f"---\n{to_yaml(body)}" for body in ordered)


def is_single(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and read_text(path).startswith(_MARK)


def read_single(path: Path) -> list[Json]:
    text = read_text(path)
    if not text.startswith(_MARK):
        raise HarnessError("this file is not a snapshot: move it", label(path), 1)
    if not text.startswith(f"{_MARK}1:"):
        raise HarnessError("this file has a newer format: upgrade helm-harness", label(path), 1)
    parsed = parse_manifests(text)
    for broken in parsed.unreadable:
        raise HarnessError(f"{broken.cause}: run `pytest --harness-update`", label(path), broken.line)
    return [manifest.body for manifest in parsed.manifests]
