"""Finds the Flux and Argo CD objects in a repository's files, and keeps track of where each is written."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.chart.discovery import NEVER_SEARCHED, is_chart
from harness.gocompat import yaml
from harness.kube.manifests import Parsed, output_line, parse_manifests
from harness.model import FieldPath, HarnessError, Json, Manifest
from harness.model.paths import dig_text
from harness.model.values import InlineValues
from harness.system.files import label, read_text

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
YAML_SUFFIXES = (".yaml", ".yml")

_GROUPS = re.compile(r"(?:helm|source|kustomize)\.toolkit\.fluxcd\.io/|argoproj\.io/")
_ALIAS = re.compile(r"(?<=[\s\[{,])\*([\w-]+)")


@dataclass(frozen=True, eq=False)
class RepositoryObject:
    """Holds an object as it is deployed, after any kustomization, with the file that it came from."""

    body: Json
    path: Path
    written: Manifest | None = None
    """This is the object as that file spells it, or None if a generator or a template made it."""
    home: Path | None = None
    """This kustomization deploys the object. Several may deploy the same file."""
    inputs: tuple[Path, ...] = ()
    """The object's body depends on these files."""
    owner: Json = field(default_factory=dict)
    """This is the spec of the Flux Kustomization that applies the object."""
    unbuilt: str | None = None
    """If kustomize could not run, this names what it should have applied to the object."""

    @property
    def name(self) -> str:
        return dig_text(self.body, "metadata", "name")

    @property
    def namespace(self) -> str:
        return dig_text(self.owner, "targetNamespace") or dig_text(self.body, "metadata", "namespace")

    def is_a(self, kind: str, group: str = "") -> bool:
        own_group = dig_text(self.body, "apiVersion").rpartition("/")[0]
        return self.body.get("kind") == kind and own_group == group

    def line(self, *path: str | int) -> int | None:
        return output_line(self.written, path) if self.written else None

    def values_at(self, path: FieldPath, data: Json) -> InlineValues:
        """Return `data`, the values that stand at a path, with the part of the file that spells them."""
        return InlineValues(label(self.path), _block(self.written, path) if self.written else "", data)


def _block(manifest: Manifest, path: FieldPath) -> str:
    """Return the lines under a key as a values file, with blank lines before them to keep their numbers."""
    lines, path = yaml.lines_by_path(manifest.text), (*manifest.prefix, *path)
    if (start := lines.get(path)) is None:
        return ""
    end = min((line for key, line in lines.items() if line > start and key[: len(path)] != path), default=0)
    first, *rest = manifest.text.split("\n")[start - 1 : end - 1 if end else None]
    key, _, flow = first.partition(":")
    text = "\n".join([" " * len(key) + f" {flow}" if flow.strip().startswith("{") else "", *rest])
    # An alias of an anchor outside the block would make it unreadable.
    text = _ALIAS.sub(lambda alias: alias[0] if f"&{alias[1]}" in text else "{}", text)
    text = "\n" * (manifest.line + start - 2) + text + "\n"
    with suppress(yaml.YamlError):
        if isinstance(yaml.load(text), dict):
            return text
    return ""


class RepositoryFiles(NamedTuple):
    """Holds a repository's charts, and the YAML files that lie outside them."""

    root: Path
    texts: dict[Path, str]
    charts: list[Path]
    notes: list[str]
    """These notes name the files that can't be read as text, which have no entry in `texts`."""

    def declaring(self) -> list[Path]:
        """Return the files that mention an API group of Flux or Argo CD."""
        return [path for path, text in self.texts.items() if _GROUPS.search(text)]

    def parse(self, path: Path) -> Parsed:
        return parse_manifests(self.texts.get(path, ""), label(path))

    def objects_in(self, path: Path) -> Iterator[RepositoryObject]:
        return (
            RepositoryObject(each.body, path, each, inputs=(path,)) for each in self.parse(path).manifests
        )

    def inside(self, base: Path, relative: str) -> Path | None:
        """Return the file or folder that an object names, or None unless it exists in the repository."""
        path = Path(os.path.normpath(base / relative.lstrip("/")))
        exists = os.path.exists(path)  # noqa: PTH110 - never raises
        return path if exists and path.resolve().is_relative_to(self.root.resolve()) else None


def scan(root: Path) -> RepositoryFiles:
    """Read the repository's YAML files. Hidden folders are left out, and links to folders not followed."""
    found = RepositoryFiles(root, {}, [], [])
    for name, subfolders, files in os.walk(root):
        folder = Path(name)
        subfolders[:] = sorted(each for each in subfolders if each[0] != "." and each not in NEVER_SEARCHED)
        if is_chart(folder):
            found.charts.append(folder)
            subfolders.clear()
            continue
        for file in sorted(files):
            if file.endswith(YAML_SUFFIXES) or file in KUSTOMIZATION_NAMES:
                try:
                    found.texts[folder / file] = read_text(folder / file) if (folder / file).is_file() else ""
                except HarnessError as error:
                    found.notes.append(f"Not searched for releases: {error}.")
    return found
