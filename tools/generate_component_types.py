"""Regenerates harness/kube/data/components.json: the fields of kubelet and scheduler config files.

    python -m tools.generate_component_types KUBELET KUBE_SCHEDULER COMPONENT_BASE

The arguments are clones, with tags, of those repositories of github.com/kubernetes. No OpenAPI is
published for these files, so the fields are read from the Go types at each minor version's newest tag.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from tools.generate_kube_data import with_ranges, write

ROOTS = {"kubelet": "KubeletConfiguration", "kube-scheduler": r"KubeSchedulerConfiguration|\w+Args"}
SCALARS = {
    **{name: name for name in ("string", "int32", "int64")},
    "bool": "boolean",
    "int": "int64",
    "uint32": "int64",
    "float32": "number",
    "float64": "number",
    "[]byte": "bytes",
    "time.Duration": "int64",
    "metav1.Duration": "duration",
    "resource.QuantityValue": "quantity",
    "v1.ResourceList": "{}quantity",
}
Package = tuple[str, str]
"""A repository and a folder in it."""


class Reader:
    """The types of one minor version."""

    def __init__(self, clones: dict[str, str], minor: int) -> None:
        self.clones = clones
        self.minor = minor
        self.rows: dict[str, list[str]] = {}
        self.source = cache(self._source)

    def git(self, repository: str, *arguments: str) -> str:
        command = ["git", "-C", self.clones[repository], "-c", "versionsort.suffix=-", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def tag(self, repository: str) -> str:
        return self.git(repository, "tag", "--sort=v:refname", "-l", f"kubernetes-1.{self.minor}.*").split()[
            -1
        ]

    def _source(self, package: Package) -> str:
        repository, folder = package
        tag = self.tag(repository)
        files = self.git(repository, "ls-tree", "--name-only", tag, f"{folder}/").split()
        wanted = [
            f"{tag}:{name}" for name in files if re.search(r"(?<!_test)\.go$", name) and "zz_" not in name
        ]
        return re.sub(r"(?m)^\s*//.*\n", "", self.git(repository, "show", *wanted)) if wanted else ""

    def read(self) -> dict[str, list[str]]:
        for repository, roots in ROOTS.items():
            for folder in self.git(
                repository, "ls-tree", "--name-only", self.tag(repository), "config/"
            ).split():
                names = re.findall(rf"(?m)^type ({roots}) struct", self.source((repository, folder)))
                for name in names:
                    self.expression((repository, folder), name)
        return self.rows

    def resolve(self, package: Package, go_type: str) -> tuple[Package | None, str]:
        alias, _, name = go_type.rpartition(".")
        if not alias:
            return package, name
        imported = re.search(
            rf'(?m)^\s*(?:{alias} "k8s.io/(.*)"|"k8s.io/(.*/{alias})")', self.source(package)
        )
        repository, _, folder = (imported[1] or imported[2]).partition("/") if imported else ("", "", "")
        if folder == "core/v1":
            return None, f"core.v1.{name}"
        return ((repository, folder), name) if repository in self.clones else (None, "any")

    def expression(self, package: Package, go_type: str) -> str:
        go_type = go_type.removeprefix("*")
        if go_type in SCALARS:
            return SCALARS[go_type]
        if collection := re.match(r"\[\]|map\[\w+\]", go_type):
            return ("[]" if collection[0] == "[]" else "{}") + self.expression(
                package, go_type[collection.end() :]
            )
        home, name = self.resolve(package, go_type)
        if home is None:
            return name
        if re.search(rf"(?m)^func \(\w+ \*{name}\) UnmarshalJSON", self.source(home)):
            return "any"
        declared = re.search(rf"(?m)^type {name} (?:= )?(\S+)", self.source(home))
        assert declared, (home, name)
        if declared[1] != "struct":
            return self.expression(home, declared[1])
        type_id = f"{home[0]}.{PurePosixPath(home[1]).name}.{name}"
        self.rows[type_id] = list(self.fields(home, name))
        return type_id

    def fields(self, package: Package, name: str) -> Iterator[str]:
        body = re.search(rf"(?ms)^type {name} struct \{{(.*?)^\}}", self.source(package))
        assert body, (package, name)
        for line in filter(str.strip, body[1].splitlines()):
            words, tag = re.split("`|//", line)[0].split(), re.search(r'json:"([^",]*)', line)
            if words == ["metav1.TypeMeta"]:
                yield from ("apiVersion string", "kind string")
            elif len(words) == 1 and not (tag and tag[1]):
                home, inlined = self.resolve(package, words[0])
                assert home
                yield from self.fields(home, inlined)
            elif words[0][0].isupper() and (field := (tag and tag[1]) or words[0]) != "-":
                yield f"{field} {self.expression(package, words[-1])}"


def main() -> None:
    clones = dict(zip((*ROOTS, "component-base"), sys.argv[1:], strict=True))
    types: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for minor in range(OLDEST_MINOR, NEWEST_MINOR + 1):
        for type_id, rows in Reader(clones, minor).read().items():
            for row in rows:
                types[type_id][row].append(minor)
    write("components.json", {type_id: with_ranges(rows) for type_id, rows in sorted(types.items())})


if __name__ == "__main__":
    main()
