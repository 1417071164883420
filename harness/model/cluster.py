"""The cluster that a chart is rendered for and checked against."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from harness.model.manifest import Manifest

OLDEST_MINOR = 16
NEWEST_MINOR = 37


class KubeVersion(NamedTuple):
    """Kubernetes 1.`minor`. The patch and a vendor's suffix reach only templates and `kubeVersion`."""

    minor: int
    patch: int = 0
    suffix: str = ""

    @classmethod
    def parse(cls, text: str) -> "KubeVersion":
        """Read `1.30`, `v1.30.2` or `1.30.2-eks-1234`; a ValueError says what is wrong."""
        match = re.fullmatch(r"[vV]?1\.(\d{1,3})(?:\.(\d{1,4}|x))?([-+][\w.+-]*)?", text.strip(), re.ASCII)
        if not match:
            raise ValueError(f"{text!r} is not a Kubernetes version: write it like 1.30")
        if not OLDEST_MINOR <= int(match[1]) <= NEWEST_MINOR:
            raise ValueError(
                f"unknown Kubernetes version {text}: choose from 1.{OLDEST_MINOR} to 1.{NEWEST_MINOR}"
            )
        return cls(int(match[1]), int((match[2] or "0").replace("x", "0")), match[3] or "")

    @property
    def full(self) -> str:
        return f"v1.{self.minor}.{self.patch}{self.suffix}"

    def __str__(self) -> str:
        return f"1.{self.minor}"


@dataclass(frozen=True)
class Cluster:
    version: KubeVersion
    name: str | None = None
    """None unless harness.yaml declares it; only then are its `features` known."""
    features: tuple[str, ...] = ()
    api_versions: tuple[str, ...] = ()
    """Extra `group/version` or `group/version/Kind` that it serves, with no schema."""
    crds: tuple[Manifest, ...] = ()
    objects: tuple[Manifest, ...] = ()

    @property
    def minor(self) -> int:
        return self.version.minor
