"""Writes out the merge base beside the checkout, and plans it as the working tree was planned."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from harness.chart.discovery import is_chart
from harness.engine.options import Options
from harness.engine.session import plan_for
from harness.model import Chart, HarnessError
from harness.plan.planner import NoCharts, Plan
from harness.plan.selection import Selection
from harness.system import processes
from harness.system.files import SHADOW_ROOT, absolute, label
from harness.system.git import merge_base, top_folder
from harness.system.links import repoint_links


class Base:
    def __init__(self, head: Plan, ref: str, folder: Path) -> None:
        start = head.cases[0].chart.home if head.cases else head.config.folder
        self.top = top_folder(start if start.is_dir() else start.parent).resolve()
        self.commit = merge_base(self.top, ref)
        self.tree = folder.resolve().joinpath(SHADOW_ROOT, *self.top.parts[1:])
        self._export(folder / "base.index")
        paths = head.selection.paths
        self._asked = [
            self.path_in_base(path.parent if path.name == "Chart.yaml" else path) for path in paths
        ]
        self.selection = self._selection(head.selection, head.config.mirror)

    def _export(self, index: Path) -> None:
        """Write out the commit through a new index, since `git archive` omits export-ignore files."""
        env = {**os.environ, "GIT_INDEX_FILE": str(index)}
        git = ["git", "-C", str(self.top), "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]
        for step in (
            ["read-tree", self.commit],
            ["checkout-index", "--all", f"--prefix={self.tree.as_posix()}/"],
        ):
            try:
                done = processes.run([*git, *step], env=env)
            except processes.ProcessStopped as stopped:
                raise HarnessError(f"git {step[0]} {stopped}") from None
            if done.status:
                raise HarnessError(f"cannot write out {self.commit[:10]}: {done.stderr.strip()}")
        (self.tree / ".git").mkdir(parents=True)  # The search for harness.yaml stops here.
        repoint_links(self.tree, self.top, self.commit)

    def path_in_base(self, path: Path) -> Path | None:
        """Return where a path of the checkout lies in the base, or None if it is outside the repository."""
        path = absolute(path)
        top = next((folder for folder in (path, *path.parents) if folder.resolve() == self.top), None)
        return top and self.tree / path.relative_to(top)

    def is_selected(self, old: Chart) -> bool:
        return not self._asked or any(path and old.lies_in(path) for path in self._asked)

    def is_unselected(self, old: Chart) -> bool:
        """Tell whether a chart of the base is still in its place, and is not part of this run."""
        here = self.top / old.home.relative_to(self.tree)
        return not self.is_selected(old) and (here.exists() if old.origin else is_chart(here))

    def _existing(self, path: Path) -> Path | None:
        return twin if (twin := self.path_in_base(path)) and twin.exists() else None

    def _selection(self, head: Selection, mirror: Path | None) -> Selection:
        # A chart that is not at its path may have been renamed, so look beside it.
        paths = []
        for path in map(absolute, head.paths):
            if self.path_in_base(path) is None:
                raise HarnessError("is outside the git repository of the other charts", label(path))
            twins = filter(None, map(self._existing, (path, *path.parents)))
            paths += [next((twin for twin in twins if _holds_chart(twin)), self.tree)]
        return replace(
            unfiltered(head),
            paths=tuple(paths),
            working_folder=self.path_in_base(head.working_folder) or self.tree,
            config=head.config and self._existing(head.config),
            values=replace(
                head.values, files=tuple(self._existing(file) or absolute(file) for file in head.values.paths)
            ),
            baseline=None,
            mirror=mirror,
        )

    def plan(self, options: Options) -> Plan | None:
        """Plan the base, or return None if it has no chart here."""
        self.selection.working_folder.mkdir(parents=True, exist_ok=True)
        try:
            return plan_for(self.selection, options)
        except NoCharts:
            return None


def unfiltered(selection: Selection) -> Selection:
    return replace(selection, case_patterns=(), shard=None, changed_since=None)


def borrow_dependencies(old: Chart, new: Chart) -> None:
    """Copy uncommitted archives from `charts/` to the base, if it declares the same dependencies."""
    wanted = old.metadata.get("dependencies")
    if not wanted or wanted != new.metadata.get("dependencies") or "file://" in str(wanted):
        return
    locks = [[path.read_bytes() for path in sorted(chart.path.glob("*.lock"))] for chart in (old, new)]
    if old.path.is_dir() and not os.path.lexists(old.path / "charts") and locks[0] in (locks[1], []):
        for archive in new.path.glob("charts/*.tgz"):
            (old.path / "charts").mkdir(exist_ok=True)
            shutil.copyfile(archive, old.path / "charts" / archive.name)


def _holds_chart(path: Path) -> bool:
    return is_chart(path) or path.name == "Chart.yaml" or any(path.rglob("Chart.yaml"))
