"""Reads manifests from files and folders."""

from collections.abc import Iterable
from pathlib import Path

from harness.kube.manifests import Parsed, parse_manifests
from harness.model import HarnessError, Manifest
from harness.system.files import label, read_text

_SUFFIXES = (".yaml", ".yml", ".json")


def manifest_files(path: Path) -> list[Path]:
    if not path.exists():
        raise HarnessError("no such file or folder", label(path))
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in _SUFFIXES
        and file.is_file()
        and not any(step.startswith(".") for step in file.relative_to(path).parts)
    ]
    if not files:
        raise HarnessError("holds no .yaml, .yml or .json file", label(path))
    return files


def read_files(files: Iterable[Path]) -> Parsed:
    return Parsed.joined([parse_manifests(read_text(file), label(file)) for file in files])


def read_valid_manifests(paths: Iterable[Path]) -> tuple[Manifest, ...]:
    return valid_manifests(read_files(file for path in paths for file in manifest_files(path)))


def valid_manifests(parsed: Parsed) -> tuple[Manifest, ...]:
    """Return manifests that are not under test, such as a cluster's objects. A broken one stops the run."""
    for broken in parsed.unreadable:
        raise HarnessError(f"not a valid manifest: {broken.cause}", broken.file, broken.line)
    return parsed.manifests
