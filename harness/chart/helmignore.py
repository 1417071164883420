"""Which of a chart's files its .helmignore leaves out."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple


class _Pattern(NamedTuple):
    steps: list[str]
    anchored: bool
    only_folders: bool
    negated: bool

    @classmethod
    def parse(cls, line: str) -> "_Pattern":
        pattern = line.removeprefix("!").removesuffix("/").replace("[^", "[!")
        return cls(pattern.removeprefix("/").split("/"), "/" in pattern, line.endswith("/"), line[0] == "!")

    def ignores(self, name: str, is_folder: bool) -> bool:
        steps = name.split("/") if self.anchored else [name.rpartition("/")[2]]
        hit = len(steps) == len(self.steps) and all(map(fnmatchcase, steps, self.steps))
        # Unlike in .gitignore, `!x` ignores everything that is not x.
        return (hit and (is_folder or not self.only_folders)) != self.negated


# Most charts keep the file that `helm create` wrote, and name their templates alike.
@lru_cache(maxsize=64)
def helmignore(content: bytes) -> Callable[[str, bool], bool]:
    """Takes a path in the chart and whether it is a folder, and tells whether Helm skips it."""
    lines = [*map(str.strip, content.decode("utf-8-sig", "replace").splitlines()), "templates/.?*"]
    patterns = [_Pattern.parse(line) for line in lines if line and not line.startswith("#")]

    @lru_cache(maxsize=1024)
    def ignores(name: str, is_folder: bool) -> bool:
        return any(pattern.ignores(name, is_folder) for pattern in patterns)

    return ignores
