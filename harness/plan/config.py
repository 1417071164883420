"""Finds and reads harness.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.model import HarnessError, KubeVersion
from harness.model.paths import dig_list
from harness.plan.yaml_document import YamlDocument, published_schema, read_document
from harness.system.files import absolute, label

CONFIG_NAMES = ("harness.yaml", "harness.yml")
SOURCES = ("environments", "flux", "argo")


class Mask(NamedTuple):
    path: str
    object: str | None = None


class Ignore(NamedTuple):
    line: int
    rule: str
    reason: str
    object: str | None = None
    chart: str | None = None
    case: str | None = None
    path: str | None = None


@dataclass(frozen=True)
class Config:
    """Holds the settings for a whole run. The planner reads charts and clusters from `document`."""

    folder: Path
    file: Path | None = None
    document: YamlDocument = field(default_factory=lambda: YamlDocument({}, "harness.yaml", {}))
    helm_version: str | None = None
    snapshots: Path | None = None
    masks: tuple[Mask, ...] = ()
    policies: tuple[Path, ...] = ()
    packs: tuple[str, ...] = ()
    severity: Mapping[str, str] = field(default_factory=dict)
    ignores: tuple[Ignore, ...] = ()
    baseline: Path | None = None
    min_coverage: float | None = None
    repositories: Mapping[str, str] = field(default_factory=dict)
    mirror: Path | None = None
    sources: tuple[str, ...] = SOURCES
    """These sources add further cases. All are on without a harness.yaml, and opt-in with one."""
    skip_refused_defaults: bool = True
    """This skips default values that a chart refuses. It is opt-in if there is a harness.yaml."""


def find_config(start: Path) -> Path | None:
    """Return the nearest harness.yaml at or above a path, within its git repository."""
    start = absolute(start)
    for folder in (start, *start.parents):
        found = [folder / name for name in CONFIG_NAMES if (folder / name).is_file()]
        if len(found) > 1:
            raise HarnessError("harness.yml is here too: keep one of them", label(found[0]))
        if found or (folder / ".git").exists():
            return next(iter(found), None)
    return None


def load_config(file: Path) -> Config:
    file = absolute(file)
    document = read_document(file, published_schema("harness.schema.json"))
    data, folder = document.data, file.parent
    return Config(
        folder=folder,
        file=file,
        document=document,
        helm_version=data.get("helm-version"),
        snapshots=_within(folder, document, "snapshots"),
        masks=tuple(Mask(**entry) for entry in data.get("mask", ())),
        policies=existing_paths(folder, document, "policies"),
        packs=tuple(data.get("packs", ())),
        severity=data.get("severity", {}),
        ignores=tuple(
            Ignore(document.line("ignore", index), **entry)
            for index, entry in enumerate(data.get("ignore", ()))
        ),
        baseline=_within(folder, document, "baseline"),
        min_coverage=data.get("min-coverage"),
        repositories=data.get("repositories", {}),
        mirror=absolute(folder / data["mirror"]) if "mirror" in data else None,
        sources=tuple(data.get("sources", ())),
        skip_refused_defaults=data.get("skip-refused-defaults", False),
    )


def existing_paths(base: Path, document: YamlDocument, *key: str | int) -> tuple[Path, ...]:
    """Return the files or folders that a list in the config names. A missing one is an error."""
    paths = tuple(absolute(base / name) for name in dig_list(document.data, *key))
    for index, path in enumerate(paths):
        if not path.exists():
            raise document.error(f"no such file or folder: {label(path)}", *key, index)
    return paths


def kube_version(document: YamlDocument, text: str, *key: str | int) -> KubeVersion:
    try:
        return KubeVersion.parse(text)
    except ValueError as error:
        raise document.error(str(error), *key) from None


def _within(folder: Path, document: YamlDocument, key: str) -> Path | None:
    """Return a path that we write to. It must lie in the config's folder, since a stranger may write it."""
    if key not in document.data:
        return None
    path = absolute(folder / document.data[key])
    real, root = path.resolve(), folder.resolve()
    if root not in real.parents or any(step.lower() == ".git" for step in real.relative_to(root).parts):
        raise document.error(f"{key} must lie inside the folder that holds this file, and outside .git", key)
    return path
