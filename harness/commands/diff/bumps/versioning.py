"""Tells a chart's author when its new version number doesn't say what changed."""

from collections.abc import Iterator
from pathlib import Path

from harness.commands.diff.bumps.lost import is_read
from harness.commands.diff.bumps.renames import Renames, known_keys
from harness.commands.diff.bumps.versions import ChangedChart, Version, prefixes
from harness.commands.init.chart_testing import find_chart_testing
from harness.gocompat import yaml
from harness.gocompat.semver import satisfies, sort_key
from harness.model import Chart, ChartSource, FieldPath, Finding, format_path
from harness.model.paths import dig_map
from harness.report.wording import listed
from harness.rules.bump import REMOVED_VALUE, VERSION_NOT_RAISED
from harness.template.analysis.suspects import outside_lists, set_keys

_MAX_NAMED = 8


def removed_values(old: Version, new: Version, chart: ChangedChart) -> Iterator[Finding]:
    """Warn of the keys that the old values.yaml offered, and that the new version no longer reads."""
    if _is_major(old.source.version, new.source.version):
        return
    offered = dict.fromkeys(map(outside_lists, set_keys(chart.old.source.values)))
    gone = [key for key in offered if key[-1] not in dig_map(chart.new.source.values, *key[:-1])]
    # What a chart sets for a dependency is no value of its own.
    own = (key for key in gone if all(key[0] != child.name for child in chart.old.children))
    removed = [key for key in own if is_read(old, key) and not _may_be_read(new, key)]
    if not removed:
        return
    known, renames = known_keys(new), Renames(old, new)
    groups: dict[FieldPath, list[FieldPath]] = {}
    for key in removed:
        groups.setdefault(next((top for top in prefixes(key) if top not in known), key), []).append(key)
    names = [
        format_path(key)
        + (f" (now {format_path(now)}?)" if (now := renames.successor(key, keys, chart)) else "")
        for key, keys in groups.items()
    ]
    versions = f"{old.source.version} to {new.source.version}"
    message = f"the chart no longer reads {listed(names, _MAX_NAMED)}, and {versions} is no major version"
    file, line = _place_of_version(new.source)
    yield REMOVED_VALUE.finding(None, None, message, file=file, line=line)


def _may_be_read(version: Version, key: FieldPath) -> bool:
    index = version.index
    return is_read(version, key) or index.may_be_read_elsewhere(key) or bool(index.untracked_uses(key))


def _is_major(old: str, new: str) -> bool:
    """Tell whether the new version may break users. A pre-release promises nothing."""
    try:
        return "-" in old or (
            sort_key(new) > sort_key(old) and not satisfies(new.partition("-")[0], f"^{old}")
        )
    except ValueError:
        return False


def must_raise_version(chart: Chart, root: Path) -> bool:
    """Tell whether chart-testing's configuration in `root` wants a new version for each change to a chart."""
    found = find_chart_testing(root)
    if not found or not found.checks_version or not {chart.name, chart.path.name}.isdisjoint(found.excluded):
        return False
    return any(chart.path.resolve().is_relative_to((root / folder).resolve()) for folder in found.folders)


def version_not_raised(old: ChartSource, new: ChartSource) -> Iterator[Finding]:
    try:
        is_raised = sort_key(new.version) > sort_key(old.version)
    except ValueError:
        return  # Helm refuses such a version.
    if not is_raised and old.files != new.files:
        file, line = _place_of_version(new)
        message = f"the chart changes, but its version {new.version} is no higher than {old.version}"
        yield VERSION_NOT_RAISED.finding(None, None, message, file=file, line=line)


def _place_of_version(source: ChartSource) -> tuple[str, int | None]:
    return source.label_of("Chart.yaml"), yaml.line_of(source.text("Chart.yaml"), ("version",))
