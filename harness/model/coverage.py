"""Defines coverage: which branches and lines of a chart's templates the cases reached."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

FILE_OFFSET = -1


class BranchId(NamedTuple):
    file: str
    """This is the template's path as reports print it."""
    offset: int
    """The tag of the arm or `define` starts here. A file's own body has FILE_OFFSET."""
    taken: bool = True
    """This is false for the implicit `else` of an `if` or `with`; `offset` is then its last arm's."""


class Branch(NamedTuple):
    """Describes template text that runs as a unit: an arm of a condition, a named template or a file."""

    id: BranchId
    keyword: str
    """The keyword is `if`, `with`, `range`, `else`, `define` or `file`."""
    line: int
    code: str
    """This is the condition, or the name of the named template."""
    spans: tuple[tuple[int, int], ...] = ()
    """These give the first and last line of each run of its own lines, without nested branches."""
    last_line: int = 0
    end: int = 0
    """The branch closes at this offset. Any branch that starts before it is nested within it."""
    guards: tuple[str, ...] = ()
    """These conditions must hold for it to run, such as `ingress.enabled` or `not rbac.create`."""

    @property
    def is_choice(self) -> bool:
        """Tell whether this counts as a branch. A file's or a `define`'s body counts only for lines."""
        return self.keyword not in ("define", "file")


class Tally(NamedTuple):
    reached: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.reached / self.total if self.total else 100.0


@dataclass(frozen=True)
class Coverage:
    """Holds the branches of some templates, and which were reached. `|` merges two of them."""

    files: Mapping[str, tuple[Branch, ...]] = field(default_factory=dict)
    """This maps each file to its branches, in the order of its text."""
    reached: frozenset[BranchId] = frozenset()
    charts: Mapping[str, str] = field(default_factory=dict)
    """This maps each file to the chart that it belongs to."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """This maps each file to its text, since a packaged or remote chart has none on disk."""

    def __or__(self, other: "Coverage") -> "Coverage":
        return Coverage.merged((self, other))

    @classmethod
    def merged(cls, parts: Iterable["Coverage"]) -> "Coverage":
        files: dict[str, tuple[Branch, ...]] = {}
        charts: dict[str, str] = {}
        texts: dict[str, str] = {}
        reached: set[BranchId] = set()
        for part in parts:
            files |= part.files
            texts |= part.texts
            reached |= part.reached
            # A subchart that is also checked by itself is listed under its own name, which is the longer.
            charts |= {file: max(chart, charts.get(file, ""), key=len) for file, chart in part.charts.items()}
        return cls(files, frozenset(reached), charts, texts)

    def by_chart(self) -> dict[str, "Coverage"]:
        grouped: dict[str, dict[str, tuple[Branch, ...]]] = {}
        for file in sorted(self.files):
            grouped.setdefault(self.charts[file], {})[file] = self.files[file]
        return {chart: replace(self, files=grouped[chart]) for chart in sorted(grouped)}

    def of_file(self, file: str) -> "Coverage":
        return replace(self, files={file: self.files[file]})

    def choices(self) -> Iterator[Branch]:
        return (branch for file in sorted(self.files) for branch in self.files[file] if branch.is_choice)

    def missed(self) -> list[Branch]:
        return [branch for branch in self.choices() if branch.id not in self.reached]

    def outermost_missed(self) -> list[Branch]:
        """Return the missed branches, without those that lie inside another missed one."""
        found: list[Branch] = []
        for branch in self.missed():
            if not found or found[-1].id.file != branch.id.file or found[-1].end <= branch.id.offset:
                found.append(branch)
        return found

    def lines_of(self, file: str) -> dict[int, bool]:
        """Tell for each line whether it was reached. Blank lines, comments and `end` are left out."""
        lines: dict[int, bool] = {}
        for branch in sorted(self.files[file], key=lambda branch: branch.id in self.reached):
            for first, last in branch.spans:
                lines.update(dict.fromkeys(range(first, last + 1), branch.id in self.reached))
        return dict(sorted(lines.items()))

    @property
    def branches(self) -> Tally:
        hits = [branch.id in self.reached for branch in self.choices()]
        return Tally(sum(hits), len(hits))

    @property
    def lines(self) -> Tally:
        hits = [hit for file in self.files for hit in self.lines_of(file).values()]
        return Tally(sum(hits), len(hits))
