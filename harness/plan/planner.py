"""Makes the Plan from harness.yaml, the charts on disk and the user's selection."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from harness.chart.discovery import is_chart, is_library
from harness.model import Case, Chart, Cluster, HarnessError
from harness.model.patterns import matches
from harness.model.spelling import did_you_mean
from harness.plan.cases import Skipped, cases_of
from harness.plan.clusters import declared_clusters
from harness.plan.config import Config, find_config, load_config
from harness.plan.releases import named_charts, variants_of, with_releases
from harness.plan.repository import RepositoryChart, repository_charts
from harness.plan.selection import Selection
from harness.plan.settings import CaseSettings
from harness.plan.sharing import SharedValues
from harness.plan.sources.release import DeclaredRelease, PlanningTools
from harness.system.files import absolute, label
from harness.system.store import digest

Planned = TypeVar("Planned", bound=Case | Skipped)

_NO_CHARTS = "no charts found: a chart has a Chart.yaml, and no HelmRelease or Application names one"


@dataclass(frozen=True, eq=False)
class Plan:
    config: Config
    selection: Selection
    charts: tuple[Chart, ...] = ()
    """This lists every chart of the repository, selected or not, libraries too."""
    clusters: Mapping[str, Cluster] = field(default_factory=dict)
    cases: tuple[Case, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    primary_cases: Mapping[Path, Case] = field(default_factory=dict)
    """Each chart has one primary case, which is linted and supplies the chart's CRDs."""
    older: frozenset[str] = frozenset()
    """These are the ids of the cases whose values are also checked on a newer Kubernetes version."""
    declared: Mapping[str, Case] = field(default_factory=dict)
    """This maps ids to the cases that have snapshots, whether or not they are selected."""
    notes: tuple[str, ...] = ()
    """These notes tell the report what the plan leaves out."""

    @cached_property
    def shared_values(self) -> SharedValues:
        return SharedValues((*self.cases, *self.declared.values()))

    def is_primary(self, case: Case) -> bool:
        primary = self.primary_cases.get(case.chart.path)
        return primary is not None and primary.id == case.id and not case.chart.origin


class NoCharts(HarnessError):
    """The selection holds nothing to check."""


def config_for(selection: Selection) -> Config:
    file = selection.config or find_config(
        selection.paths[0] if selection.paths else selection.working_folder
    )
    config = load_config(file) if file else Config(selection.working_folder)
    return replace(
        config,
        snapshots=absolute(selection.snapshots) if selection.snapshots else config.snapshots,
        baseline=absolute(selection.baseline) if selection.baseline else config.baseline,
        mirror=absolute(selection.mirror) if selection.mirror else config.mirror,
        packs=config.packs + selection.packs,
    )


def make_plan(selection: Selection, tools: PlanningTools | None = None) -> Plan:
    """Return the plan. Without `tools`, it has no release of Flux or Argo CD."""
    config = config_for(selection)
    paths = selection.paths or (() if config.file or selection.references else (selection.working_folder,))
    everyone = [*repository_charts(config, paths), *named_charts(selection)]
    releases, notes = _declared_releases(config, selection, paths, tools) if tools else ([], [])
    if tools:
        everyone = [
            member._replace(chart=tools.with_metadata(member.chart)) if member.chart.origin else member
            for member in everyone
        ]
    everyone, unresolved = with_releases(everyone, releases, config)
    clusters = _clusters(config, selection, tools)
    tested = [member for member in everyone if member.tested]

    planned = list(_plan(config, clusters, tested, selection))
    cases = _only_cases(planned)
    if selection.settings != CaseSettings():
        declared = []
    elif config.file is None:
        declared = cases
    else:
        configured = [member for member in tested if member.configured]
        as_written = not selection.kube_versions and len(configured) == len(tested)
        declared = (
            cases if as_written else _only_cases(list(_plan(config, clusters, configured, Selection())))
        )

    chosen = _chosen([*planned, *unresolved], everyone, config, selection, paths)
    picked = _pick(chosen, selection.case_patterns)
    charts = tuple(member.chart for member in everyone if not member.chart.origin)
    inside = [m for m in everyone if not paths or any(m.chart.lies_in(_folder_of(path)) for path in paths)]
    selected = _shard(_changed(_only_cases(picked), selection, config, charts), selection.shard)
    return Plan(
        config=config,
        selection=selection,
        charts=charts,
        clusters=clusters,
        cases=tuple(selected),
        skipped=tuple(_shard([item for item in picked if isinstance(item, Skipped)], selection.shard)),
        primary_cases=_primary_cases(cases),
        older=_older(_only_cases(picked)),
        declared={case.id: case for case in declared},
        notes=(*notes, *_notes(selection, inside, picked, selected)),
    )


def _older(cases: Sequence[Case]) -> frozenset[str]:
    ranked = sorted(cases, key=lambda case: case.cluster.minor)
    newest = {(case.chart.label, case.variant, case.cluster.name): case.id for case in ranked}
    return frozenset(case.id for case in cases).difference(newest.values())


def _notes(
    selection: Selection,
    chosen: Sequence[RepositoryChart],
    picked: Sequence[Case | Skipped],
    selected: Sequence[Case],
) -> Iterator[str]:
    """Say which of the chosen charts run no case, and why."""
    if left_out := [m.chart.label for m in chosen if not m.tested and not is_library(m.chart)]:
        yield f"Not checked, as `skip` in harness.yaml says: {', '.join(left_out)}"
    named = {absolute(path) for path in selection.paths} - {item.chart.path for item in picked}
    if unmatched := [member.chart.label for member in chosen if member.chart.path in named]:
        yield f"Not checked, as --case matches none of their cases: {', '.join(unmatched)}"
    if not selected:
        since = selection.changed_since
        yield f"No case is affected since {since}." if since else "This shard has no case."


def plan_without_charts(selection: Selection, tools: PlanningTools | None = None) -> Plan:
    """Return a plan with only the config and the clusters, for commands that render nothing."""
    config = config_for(selection)
    return Plan(config, selection, clusters=_clusters(config, selection, tools))


def _clusters(config: Config, selection: Selection, tools: PlanningTools | None) -> dict[str, Cluster]:
    clusters = declared_clusters(config, selection, tools)
    if (name := selection.cluster) and name not in clusters:
        raise HarnessError(
            f"no cluster {name!r} is declared{did_you_mean(name, clusters)}", config.document.file
        )
    return clusters


def _declared_releases(
    config: Config, selection: Selection, paths: Sequence[Path], tools: PlanningTools
) -> tuple[list[DeclaredRelease], list[str]]:
    """Return the releases that Flux and Argo CD objects declare anywhere in the repository, and notes."""
    only_charts = bool(paths or selection.references) and all(map(is_chart, paths))
    if not {"flux", "argo"} & set(config.sources) or (only_charts and (selection.values or not paths)):
        return [], []
    from harness.plan.sources.collect import declared_releases

    start = _folder_of(paths[0]) if paths else config.folder
    top = next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)
    outside_git = config.folder if start.is_relative_to(config.folder) else start
    releases, notes = declared_releases(top or outside_git, config.sources, [*map(absolute, paths)], tools)
    return [each for each in releases if not config.file or each.home.is_relative_to(config.folder)], notes


def _folder_of(path: Path) -> Path:
    return absolute(path.parent if path.name == "Chart.yaml" else path)


def _chosen(
    planned: Sequence[Case | Skipped],
    everyone: Sequence[RepositoryChart],
    config: Config,
    selection: Selection,
    paths: Sequence[Path],
) -> list[Case | Skipped]:
    """Return the cases of the named charts, and those that a file in one of the paths declares."""

    def lies_in(item: Case | Skipped, folder: Path) -> bool:
        declaration = item.declaration if isinstance(item, Case) else None
        file = declaration.file if declaration and not declaration.is_generated else None
        return item.chart.lies_in(folder) or bool(
            file and absolute(Path(file)).is_relative_to(absolute(Path(label(folder))))
        )

    named = [origin for _, origin in selection.references]
    chosen = {
        item.id
        for item in planned
        if item.chart.home == selection.working_folder and item.chart.origin in named
    }
    for path in [*paths] if paths or named else [None]:
        folder = path and _folder_of(path)
        found = {item.id for item in planned if not folder or lies_in(item, folder)}
        if not found:
            has_charts = any(not folder or member.chart.lies_in(folder) for member in everyone)
            cause = "only library or skipped charts found" if has_charts else _NO_CHARTS
            if path and path.is_file() and not has_charts:
                cause = "not a chart, and declares no release; for manifests, use `helm-harness validate`"
            raise NoCharts(cause, label(path or config.file or config.folder))
        chosen |= found
    return [item for item in planned if item.id in chosen]


def _plan(
    config: Config, clusters: Mapping[str, Cluster], charts: Sequence[RepositoryChart], selection: Selection
) -> Iterator[Case | Skipped]:
    for member in charts:
        variants = variants_of(member, config, selection)
        if not variants and not selection.kube_versions:
            raise config.document.error("this chart is left with no case", *member.at)
        for name, count in Counter(variant.name for variant in variants).items():
            if count > 1:
                raise config.document.error(f"two cases are named {name!r}", *member.at, "cases", name)
        added = (variant._replace(settings=variant.settings | selection.settings) for variant in variants)
        file = config.document.file
        planned = [item for each in added for item in cases_of(member.chart, member.id, each, clusters, file)]
        yield from (_with_alternatives(item, planned) for item in planned)
        if not planned:
            yield Skipped(member.id, member.chart, "none of its cases is for these Kubernetes versions")


def _with_alternatives(item: Case | Skipped, planned: list[Case | Skipped]) -> Case | Skipped:
    if isinstance(item, Skipped) or item.variant != "defaults":
        return item
    others = (case for case in _only_cases(planned) if case.id != item.id and not case.fails_with)
    return replace(
        item, alternatives=tuple(case for case in others if case.cluster.minor == item.cluster.minor)
    )


def _only_cases(planned: Sequence[Case | Skipped]) -> list[Case]:
    return [item for item in planned if isinstance(item, Case)]


def _pick(planned: list[Case | Skipped], patterns: Sequence[str]) -> list[Case | Skipped]:
    def picks(pattern: str, item: Case | Skipped) -> bool:
        return matches(pattern, item.id) or (isinstance(item, Case) and matches(pattern, item.variant))

    for pattern in patterns:
        if not any(picks(pattern, item) for item in planned):
            advice = (
                did_you_mean(pattern, [item.id for item in planned]) or "; `helm-harness list` shows them"
            )
            raise HarnessError(f"no case matches {pattern!r}{advice}")
    picked = [item for item in planned if not patterns or any(picks(pattern, item) for pattern in patterns)]
    if not _only_cases(picked):
        first = next(item for item in picked if isinstance(item, Skipped))
        raise HarnessError(f"no case can run: {first.id} is skipped, as {first.reason}")
    return picked


def _changed(cases: list[Case], selection: Selection, config: Config, charts: Sequence[Chart]) -> list[Case]:
    if selection.changed_since is None:
        return cases
    from harness.plan.changes import affected
    from harness.system.git import changed_files

    start = cases[0].chart.home
    changed = changed_files(start if start.is_dir() else start.parent, selection.changed_since)
    return affected(cases, changed, config, charts)


def _shard(items: list[Planned], shard: tuple[int, int] | None) -> list[Planned]:
    """Return one of N equal slices, ordered by the ids' digests so that a new case moves few others."""
    if shard is None:
        return items
    index, count = shard
    ids = sorted((item.id for item in items), key=digest)
    mine = set(ids[len(ids) * (index - 1) // count : len(ids) * index // count])
    return [item for item in items if item.id in mine]


def _primary_cases(cases: Sequence[Case]) -> dict[Path, Case]:
    ranked = sorted(cases, key=lambda case: (bool(case.fails_with), bool(case.expect), -case.cluster.minor))
    return {case.chart.path: case for case in reversed(ranked)}
