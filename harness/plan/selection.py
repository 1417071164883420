"""Holds what the user selected, on the command line or through pytest."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.model import ChartReference, KubeVersion, Values
from harness.plan.settings import CaseSettings


@dataclass(frozen=True)
class Selection:
    paths: tuple[Path, ...] = ()
    references: tuple[tuple[str, ChartReference], ...] = ()
    """The command line names these remote charts. Each comes with the text that names it."""
    mirror: Path | None = None
    working_folder: Path = field(default_factory=Path.cwd)
    """Charts are looked for here when no path is given."""
    config: Path | None = None
    """The default is the nearest harness.yaml above the first path or the working folder."""
    kube_versions: tuple[KubeVersion, ...] = ()
    values: Values = field(default_factory=Values)
    api_versions: tuple[str, ...] = ()
    cluster: str | None = None
    release_name: str | None = None
    namespace: str | None = None
    case_patterns: tuple[str, ...] = ()
    changed_since: str | None = None
    shard: tuple[int, int] | None = None
    """The pair (I, N) selects part I of N, counting from 1."""
    snapshots: Path | None = None
    baseline: Path | None = None
    packs: tuple[str, ...] = ()
    offline: bool = False
    crds: tuple[str, ...] = ()

    @property
    def settings(self) -> CaseSettings:
        """Return the settings that the flags add to every case."""
        return CaseSettings(
            values=self.values,
            cluster=self.cluster,
            api_versions=self.api_versions,
            release_name=self.release_name,
            namespace=self.namespace,
        )


def parse_shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise ValueError(f"{text!r} is not a shard: write 1/3, 2/3 or 3/3")
    return int(index), int(count)
