"""Finds the folder of a chart's snapshot, and decides which stored cases a run may call unused."""

import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from harness.model import Case, Chart, HarnessError
from harness.plan.config import Config
from harness.plan.planner import Plan
from harness.snapshot.layout import CaseKey, safe_name
from harness.system.files import absolute


def has_snapshot(plan: Plan, case: Case) -> bool:
    return plan.config.snapshots is not None and case.id in plan.declared and case.fails_with is None


def case_key(case: Case) -> CaseKey:
    return CaseKey(case.variant, str(case.cluster.version))


def chart_key(config: Config, chart: Chart) -> str:
    """Return the chart's folder within the snapshots: its own path in the repository, in lower case."""
    return _key(config, chart.path) or safe_name(chart.name)


def _key(config: Config, path: Path) -> str:
    root = _root(config)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(root.parts, path.parts, strict=False))))
    steps = [".."] * (len(root.parts) - shared) + list(path.parts[max(shared, 1) :])
    key = "/".join(f"_{step.replace('.', '_')}" if step[0] == "." else step for step in steps)
    # Names that macOS or Windows take for one must be one everywhere, or a rename would lose the snapshot.
    return unicodedata.normalize("NFC", key).lower()


def _root(config: Config) -> Path:
    above = () if config.file else (config.folder, *config.folder.parents)
    return next((folder for folder in above if (folder / ".git").exists()), config.folder)


class SnapshotScope:
    """Decides which stored snapshots a run may call unused, from the cases that it knows of."""

    def __init__(self, plan: Plan) -> None:
        config, selection = plan.config, plan.selection
        self.declared: dict[str, set[CaseKey]] = {}
        owners: dict[str, Chart] = {}
        for case in plan.declared.values():
            if has_snapshot(plan, case):
                key = chart_key(config, case.chart)
                if (owner := owners.setdefault(key, case.chart)).path != case.chart.path:
                    cause = f"this chart and {owner.label} would share the snapshots in {key}: rename one"
                    raise HarnessError(cause, case.chart.label)
                self.declared.setdefault(key, set()).add(case_key(case))
        # Of the shards, which together are a whole run, the first one judges.
        self._judges = (
            bool(plan.declared) and not selection.case_patterns and (selection.shard or (1,))[0] == 1
        )
        self._versions = {str(version) for version in selection.kube_versions}
        asked = [absolute(path.parent if path.name == "Chart.yaml" else path) for path in selection.paths]
        paths = asked or [config.folder]
        self._everything = (not asked and config.file is not None) or any(
            map(_root(config).is_relative_to, paths)
        )
        self._prefixes = tuple(f"{_key(config, path)}/" for path in paths)

    def covers(self, chart: str) -> bool:
        return self._judges and (self._everything or f"{chart}/".startswith(self._prefixes))

    def unused(self, chart: str, stored: Iterable[CaseKey]) -> list[CaseKey]:
        known = self.declared.get(chart, set())
        return [
            key
            for key in sorted(stored)
            if self.covers(chart)
            and key not in known
            and (not self._versions or key.kube_version in self._versions)
        ]
