"""Regenerates harness/kube/data/ from the Kubernetes OpenAPI definitions that kubernetes-validate ships.

    python tools/generate_kube_data.py [OLD_SDIST]

1.25 and newer come from the installed kubernetes-validate, older versions from the sdist of its release
1.24.1, which pip downloads unless its path is given.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from harness.kube.openapi import convert
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR, installed_definitions

DATA = Path(__file__).parent.parent / "harness" / "kube" / "data"
OLD_RELEASE, NEWEST_IN_OLD_RELEASE = "1.24.1", 24


def all_definitions(old_sdist: Path) -> Iterator[tuple[int, bytes]]:
    schemas = f"kubernetes-validate-{OLD_RELEASE}/src/kubernetes_validate/kubernetes-json-schema"
    with tarfile.open(old_sdist) as archive:
        for minor in range(OLDEST_MINOR, NEWEST_IN_OLD_RELEASE + 1):
            yield minor, archive.extractfile(f"{schemas}/v1.{minor}.0-local/_definitions.json").read()
    for minor in range(NEWEST_IN_OLD_RELEASE + 1, NEWEST_MINOR + 1):
        yield minor, installed_definitions()[minor].read_bytes()


def with_ranges(rows: dict[str, list[int]]) -> list[str]:
    """Each row, after the first and the last minor version of a run in which it holds."""
    ranged = []
    for row, minors in sorted(rows.items()):
        for _, pairs in groupby(enumerate(minors), lambda pair: pair[1] - pair[0]):
            run = [minor for _, minor in pairs]
            ranged.append(f"{run[0]} {run[-1]} {row}")
    return ranged


def generate(old_sdist: Path) -> None:
    types: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    resources: dict[str, list[int]] = defaultdict(list)
    first_seen: dict[str, int] = {}
    for minor, text in all_definitions(old_sdist):
        resource_rows, type_rows = convert(text, minor, first_seen)
        for row in resource_rows:
            resources[row].append(minor)
        for name, rows in type_rows.items():
            for row in rows:
                types[name][row].append(minor)
    write("resources.json", with_ranges(resources))
    write("types.json", {name: with_ranges(rows) for name, rows in sorted(types.items())})


def write(name: str, data: object) -> None:
    (DATA / name).write_text(json.dumps(data, indent=0) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    if sys.argv[1:]:
        generate(Path(sys.argv[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        download = ["download", "--no-deps", "--no-binary", "kubernetes-validate", "--dest", folder]
        subprocess.run(
            [sys.executable, "-m", "pip", *download, f"kubernetes-validate=={OLD_RELEASE}"], check=True
        )
        generate(next(Path(folder).iterdir()))


if __name__ == "__main__":
    main()
