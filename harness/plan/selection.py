"""What the user asked for, on the command line or through pytest."""

from dataclasses import dataclass
from pathlib import Path

from harness.chart.set_values import apply_json_argument
from harness.model import Json, KubeVersion
from harness.plan.recipe import Recipe


@dataclass(frozen=True)
class Selection:
    paths: tuple[Path, ...] = ()
    config: Path | None = None
    """By default, the nearest harness.yaml above the first path or the working folder."""
    kube_versions: tuple[KubeVersion, ...] = ()
    values_files: tuple[Path, ...] = ()
    set_arguments: tuple[str, ...] = ()
    set_json: tuple[str, ...] = ()
    """`KEY=JSON` arguments, which apply before `set_arguments`."""
    api_versions: tuple[str, ...] = ()
    cluster: str | None = None
    release_name: str | None = None
    namespace: str | None = None
    case_patterns: tuple[str, ...] = ()
    changed_since: str | None = None
    shard: tuple[int, int] | None = None
    """(I, N), counting from 1."""
    snapshots: Path | None = None
    baseline: Path | None = None
    packs: tuple[str, ...] = ()

    @property
    def has_values(self) -> bool:
        return bool(self.values_files or self.set_arguments or self.set_json)

    @property
    def recipe(self) -> Recipe:
        """What it adds to every case."""
        overrides: Json = {}
        for argument in self.set_json:
            apply_json_argument(overrides, argument)
        return Recipe(
            overrides=overrides,
            values_files=self.values_files,
            set_arguments=self.set_arguments,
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
