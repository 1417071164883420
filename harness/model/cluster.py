"""Defines the cluster that a chart is rendered for and checked against."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from harness.model.manifest import Manifest

OLDEST_MINOR = 16
NEWEST_MINOR = 37
"""This is the newest minor version in our data, and the default one."""
FAR_FUTURE = 1000
"""This minor version ends a range that is still open."""


@cache
def installed_definitions() -> dict[int, Path]:
    """Return the OpenAPI file of each minor version that kubernetes-validate has, without importing it."""
    spec = find_spec("kubernetes_validate")
    pattern = "kubernetes-json-schema/v1.*.0-local/_definitions.json"
    files = Path(spec.origin).parent.glob(pattern) if spec and spec.origin else ()
    return {int(file.parent.name.split(".")[1]): file for file in files}


class KubeVersion(NamedTuple):
    """Represents Kubernetes 1.`minor`. Only templates and `kubeVersion` see the patch and the suffix."""

    minor: int
    patch: int = 0
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "KubeVersion":
        """Read `1.30`, `v1.30.2` or `1.30.2-eks-1234`; a ValueError says what is wrong."""
        match = re.fullmatch(r"[vV]?1\.(\d{1,3})(?:\.(\d{1,4}|x))?([-+][\w.+-]*)?", text.strip(), re.ASCII)
        if not match:
            raise ValueError(f"{text!r} is not a Kubernetes version: write it like 1.30")
        minor = int(match[1])
        if minor < OLDEST_MINOR or (minor > NEWEST_MINOR and minor not in installed_definitions()):
            newest = max([NEWEST_MINOR, *installed_definitions()])
            later = ", or install a kubernetes-validate that has it" if minor > newest else ""
            raise ValueError(
                f"unknown Kubernetes version {text}: choose from 1.{OLDEST_MINOR} to 1.{newest}{later}"
            )
        return cls(minor, int((match[2] or "0").replace("x", "0")), match[3] or "")

    @property
    def full(self) -> str:
        return f"v1.{self.minor}.{self.patch}{self.suffix}"

    @property
    def notes(self) -> tuple[str, ...]:
        """Return what a report must say about a case on this version."""
        note = f"Kubernetes {self} has kubernetes-validate's schemas and the rules of 1.{NEWEST_MINOR}."
        return (note,) if self.minor > NEWEST_MINOR else ()

    def __str__(self) -> str:
        return f"1.{self.minor}"


class SchemaLocation(NamedTuple):
    """A schema location is a folder or a site that holds JSON Schemas of custom kinds."""

    patterns: tuple[str, ...]
    """These paths or URLs have kubeconform's fields, such as `{{.Group}}`."""
    folder: Path
    """Relative paths start here."""
    offline: bool
    digest: str
    """It changes whenever a schema that is found here may have."""


@dataclass(frozen=True)
class Cluster:
    version: KubeVersion
    name: str | None = None
    """This is None unless harness.yaml declares the cluster. Only then are its `features` known."""
    features: tuple[str, ...] = ()
    api_versions: tuple[str, ...] = ()
    """The cluster also serves each of these `group/version` or `group/version/Kind`, with no schema."""
    crds: tuple[Manifest, ...] = ()
    objects: tuple[Manifest, ...] = ()
    schema_locations: tuple[SchemaLocation, ...] = ()

    @property
    def minor(self) -> int:
        return self.version.minor
