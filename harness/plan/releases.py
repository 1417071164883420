"""Adds the remote charts and the declared releases of a run to the repository's own charts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.chart.discovery import ci_values_files, load_chart
from harness.chart.references import remote_chart, without_password
from harness.model import Chart, ChartReference
from harness.model.case import Declaration
from harness.model.paths import dig_list
from harness.plan.cases import Skipped
from harness.plan.config import Config
from harness.plan.repository import NO_ENTRY, RepositoryChart, names_chart
from harness.plan.selection import Selection
from harness.plan.settings import CaseSettings
from harness.plan.sources.environments import environments
from harness.plan.sources.release import DeclaredRelease
from harness.plan.variants import ChartVariants, Variant
from harness.system.files import label


def named_charts(selection: Selection) -> Iterator[RepositoryChart]:
    """Yield the remote charts that the command line names."""
    for text, origin in selection.references:
        chart = remote_chart(origin, selection.working_folder, origin.name)
        chart = replace(chart, reference=ChartReference(without_password(text)))
        yield RepositoryChart(chart, origin.name, NO_ENTRY, tested=True, configured=False)


def with_releases(
    charts: Sequence[RepositoryChart], releases: Sequence[DeclaredRelease], config: Config
) -> tuple[list[RepositoryChart], list[Skipped]]:
    """Return the charts, each with its releases, and the releases that can't be checked."""
    members = {member.chart.path: member for member in charts}
    local = {(member.id, variant) for member in charts for variant in ("flux", "argo")}
    uses = Counter(
        [
            *((release.name, release.variant) for release in releases if not isinstance(release.chart, Path)),
            *local,
        ]
    )
    skips, skipped = dig_list(config.document.data, "skip"), []
    for release in _with_shared_files(releases):
        chart = _chart_of(release, members)
        short = release.name if chart.origin else chart.path.name
        chart_id = short if uses[release.name, release.variant] < 2 or not chart.origin else chart.label
        if release.skipped:
            skipped.append(Skipped(chart_id, chart, release.skipped))
            continue
        tested = not any(names_chart(skip, chart, config) for skip in skips)
        member = members.get(chart.path) or RepositoryChart(chart, chart_id, NO_ENTRY, tested, True, (), True)
        name = release.variant if release.name == short else f"{release.variant}/{release.name}"
        if name in dict(member.releases):
            name += f"@{label(release.home)}"
        if name not in dict(member.releases):
            members[chart.path] = member._replace(releases=(*member.releases, (name, release.settings)))
    # Where most charts have releases, the others are not deployed at all.
    local_charts = [member for member in members.values() if member.tested and not member.chart.origin]
    is_usual = 2 * sum(bool(member.releases) for member in local_charts) > len(local_charts)
    return [
        each._replace(is_deployed_by_tool=is_usual or bool(each.releases)) for each in members.values()
    ], skipped


def _chart_of(release: DeclaredRelease, members: dict[Path, RepositoryChart]) -> Chart:
    if isinstance(release.chart, Path):
        return members[release.chart].chart if release.chart in members else load_chart(release.chart)
    # One file may give a name to releases in several environments or namespaces.
    name = release.name if release.variant in ("flux", "argo") else f"{release.name}@{release.variant}"
    origin = release.chart or ChartReference(release.name)
    chart = remote_chart(origin, release.home, name)
    is_taken = chart.path in members
    return remote_chart(origin, release.home, f"{name}@{release.settings.namespace}") if is_taken else chart


def _with_shared_files(releases: Sequence[DeclaredRelease]) -> Iterator[DeclaredRelease]:
    """Mark in each release the values files that releases of other charts take too."""

    def files_of(release: DeclaredRelease) -> list[str]:
        return [
            label(file) if isinstance(file, Path) else file.file for file in release.settings.values.files
        ]

    users = defaultdict(set)
    for release in releases:
        for file in files_of(release):
            users[file].add(release.chart.name if release.chart else None)
    for release in releases:
        settings, declaration = release.settings, release.settings.declaration or Declaration()
        shared = tuple(
            file for file in files_of(release) if len(users[file]) > 1 and file != label(release.home)
        )
        yield replace(release, settings=replace(settings, declaration=replace(declaration, shared=shared)))


def variants_of(member: RepositoryChart, config: Config, selection: Selection) -> list[Variant]:
    """Return a chart's own variants, its environments and its releases."""
    entry = ChartVariants(config, member.chart, member.at, selection.kube_versions)
    releases = dict(member.releases)
    if selection.values and not member.only_releases:
        return list(
            entry.only("values", CaseSettings(declaration=Declaration() if member.chart.origin else None))
        )
    own = [] if member.only_releases else list(entry)
    if member.chart.origin and entry.base.values:
        declaration = Declaration(config.document.file, config.document.line(*member.at, "version"))
        own = [each._replace(settings=replace(each.settings, declaration=declaration)) for each in own]
    # A chart with ci/ files is meant for others, so its defaults have users.
    is_private = not ci_values_files(member.chart)
    if own and own[0].name == "defaults" and member.is_deployed_by_tool and is_private:
        own[0] = own[0]._replace(settings=replace(own[0].settings, undeployed=True))
    taken = {each.name for each in own} | releases.keys()
    used = {
        file for settings in releases.values() for file in settings.values.files if isinstance(file, Path)
    }
    has_environments = "environments" in config.sources and not member.only_releases
    more = {
        name: replace(settings, undeployed=member.is_deployed_by_tool)
        for name, settings in (environments(member.chart.path) if has_environments else {}).items()
        if name not in taken and used.isdisjoint(settings.values.files)
    }
    return own + [each for name, settings in (more | releases).items() for each in entry.only(name, settings)]
