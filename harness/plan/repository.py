"""Lists the charts of a run, each with its short id and its place in harness.yaml."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.chart.discovery import find_charts, is_chart, is_library, load_chart
from harness.chart.references import is_url, parse_reference, remote_chart
from harness.model import Chart, FieldPath
from harness.model.paths import dig_list, dig_map
from harness.model.patterns import matches
from harness.plan.config import Config, existing_paths
from harness.plan.settings import CaseSettings
from harness.system.files import absolute, label

NO_ENTRY: FieldPath = ("charts", "")


class RepositoryChart(NamedTuple):
    chart: Chart
    id: str
    at: FieldPath
    tested: bool
    """This is false for a library or a skipped chart, which can still be another's dependency."""
    configured: bool
    """This is false for a chart that only the command line named."""
    releases: tuple[tuple[str, CaseSettings], ...] = ()
    """This gives the name and settings of each release that Flux or Argo CD makes of the chart."""
    only_releases: bool = False
    """If this is true, only the chart's releases are checked, and not its own cases."""
    is_deployed_by_tool: bool = False
    """This is true if the chart is deployed only through its declared releases, if it has any."""


def repository_charts(config: Config, paths: Sequence[Path]) -> list[RepositoryChart]:
    """Return the charts that the config lists or discovers, and those at the paths."""
    entries = _entries(config)
    listed = (_remote_entry(config, name) or load_chart(path) for path, (_, name) in entries.items())
    known = {chart.path: chart for chart in (*listed, *_discovered(config))}
    configured = set(known)
    named = {absolute(path) for path in paths}
    for path in paths:
        # Under a config, a folder stands for the configured charts in it, if it has any.
        if (path.suffix in (".yaml", ".yml") and path.name != "Chart.yaml") or (
            "#" in path.name and not path.exists()
        ):
            continue  # It may declare releases.
        if is_chart(path) or not any(chart.is_relative_to(absolute(path)) for chart in configured):
            known = {chart.path: chart for chart in find_charts(path)} | known
    skips = dig_list(config.document.data, "skip")
    mirrored = {path for path in known if config.mirror and path.is_relative_to(config.mirror)} - {
        *entries,
        *named,
    }
    charts = [known[path] for path in sorted(known.keys() - mirrored)]
    tested = {
        chart.path
        for chart in charts
        if not is_library(chart)
        and (chart.path in {*entries, *named} or not any(names_chart(skip, chart, config) for skip in skips))
    }
    uses = Counter(_short_name(chart) for chart in charts if chart.path in tested)
    return [
        RepositoryChart(
            chart,
            _short_name(chart) if uses[_short_name(chart)] < 2 else _long_name(chart, config),
            entries.get(chart.path, NO_ENTRY),
            chart.path in tested,
            chart.path in configured,
        )
        for chart in charts
    ]


def entry_of(config: Config, chart: Chart) -> FieldPath:
    return _entries(config).get(chart.path, NO_ENTRY)


def names_chart(pattern: str, chart: Chart, config: Config) -> bool:
    names = (chart.name, _short_name(chart), _long_name(chart, config))
    return any(matches(pattern.removeprefix("./").removesuffix("/"), name) for name in names)


def _short_name(chart: Chart) -> str:
    if chart.origin:
        return chart.path.name.rpartition("#")[2]
    return chart.name if chart.label == "." or chart.path.name.endswith((".tgz", ".gz")) else chart.path.name


def _long_name(chart: Chart, config: Config) -> str:
    inside = chart.path.is_relative_to(config.folder)
    return chart.path.relative_to(config.folder).as_posix() if inside else chart.label


def _entries(config: Config) -> dict[Path, FieldPath]:
    entries: dict[Path, FieldPath] = {}
    for name in dig_map(config.document.data, "charts"):
        if remote := _remote_entry(config, name):
            entries[remote.path] = ("charts", name)
            continue
        path = absolute(config.folder / name)
        if not is_chart(path):
            cause = "has no Chart.yaml" if path.is_dir() else "is not there"
            raise config.document.error(f"the chart {label(path)} {cause}", "charts", name)
        if path in entries:
            raise config.document.error(f"the chart {label(path)} is listed twice", "charts", name)
        if is_library(load_chart(path)):
            raise config.document.error(
                f"{label(path)} is a library chart: it can't be rendered", "charts", name
            )
        entries[path] = ("charts", name)
    return entries


def _remote_entry(config: Config, key: str | int) -> Chart | None:
    """Return the chart of an entry under `charts` that names one by reference, and None for any other."""
    name, entry = str(key), dig_map(config.document.data, "charts", key)
    text = entry.get("chart", name)
    if not is_url(text) and "repo" not in entry:
        if "chart" in entry or "version" in entry:
            raise config.document.error(
                "a remote chart is oci://..., a URL, or a name with `repo`", "charts", name
            )
        return None
    origin = parse_reference(text, entry.get("repo", ""), entry.get("version", ""))
    return remote_chart(origin, config.file or config.folder, origin.name if is_url(name) else name)


def _discovered(config: Config) -> list[Chart]:
    if config.file is None:
        return []
    folders = existing_paths(config.folder, config.document, "discover")
    if not folders and not config.document.data.get("charts"):
        folders = (config.folder,)
    return [chart for folder in folders for chart in find_charts(folder)]
