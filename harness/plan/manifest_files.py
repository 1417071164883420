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


def read_manifests(path: Path) -> Parsed:
    parts = [parse_manifests(read_text(file), label(file)) for file in manifest_files(path)]
    return Parsed(
        tuple(manifest for part in parts for manifest in part.manifests),
        tuple(document for part in parts for document in part.unreadable),
    )


def read_valid_manifests(paths: Iterable[Path]) -> tuple[Manifest, ...]:
    """Read manifests that are not under test, such as a cluster's objects. A broken one stops the run."""
    manifests: list[Manifest] = []
    for parsed in map(read_manifests, paths):
        for broken in parsed.unreadable:
            raise HarnessError(f"not a valid manifest: {broken.cause}", broken.file, broken.line)
        manifests += parsed.manifests
    return tuple(manifests)


def read_crds(path: Path) -> tuple[Manifest, ...]:
    crds = tuple(found for found in read_valid_manifests([path]) if found.kind == "CustomResourceDefinition")
    if not crds:
        raise HarnessError("holds no CustomResourceDefinition", label(path))
    return crds
