"""Lists what else a new version brings: changed defaults, and the changes that its author announces."""

from collections.abc import Iterator

from harness.chart.tree import chart_tree, final_values
from harness.commands.diff.bumps.versions import ChangedChart, Version, is_under, prefixes
from harness.gocompat import yaml
from harness.model import FieldPath, Json, format_path
from harness.model.paths import dig, dig_text
from harness.snapshot.redaction import without_credentials
from harness.snapshot.serializer import canonical_json
from harness.template.analysis.reachability import Reachability

_MAX_WIDTH = 100


def changed_defaults(old: Version, new: Version, chart: ChangedChart) -> Iterator[str]:
    """Yield a line for each changed default that the user doesn't override, and that this case may read."""
    before, after = (final_values(chart_tree(each.source), {}) for each in (old, new))
    reachability = Reachability.of(new.source, new.values)
    for key in _differences(before, after):
        given = [dig(new.values, *above) for above in prefixes(key)]
        is_set = given[-1] is not None or any(not isinstance(each, dict | None) for each in given)
        if is_set or not is_under(key, chart.new.scope) or "global" in key[len(chart.new.scope) + 1 :]:
            continue
        uses = new.index.uses_of(key) or new.index.untracked_uses(key)
        if key in new.index.switches or any(reachability.runs(use.site) is not False for use in uses):
            yield f"{format_path(key)}: {_shown(key, before)} → {_shown(key, after)}"


def _differences(before: Json, after: Json, at: FieldPath = ()) -> Iterator[FieldPath]:
    for name, value in after.items():
        if isinstance(value, dict) and isinstance(before.get(name), dict):
            yield from _differences(before[name], value, (*at, name))
        elif name in before and before[name] != value and (before[name] or value):
            yield (*at, name)


def _shown(key: FieldPath, values: Json) -> str:
    # The key's name tells whether its value is a credential.
    name = f"{key[-1]}: "
    text = without_credentials(name + canonical_json(dig(values, *key))).removeprefix(name)
    return text if len(text) <= _MAX_WIDTH else f"{text[:_MAX_WIDTH]}…"


def announced_changes(chart: ChangedChart) -> Iterator[str]:
    """Yield the entries of the `artifacthub.io/changes` annotation that the old version lacks."""
    old, new = (_entries(node.source.metadata) for node in chart)
    return (f"{chart}: {entry}" for entry in new if entry not in old)


def _entries(metadata: Json) -> list[str]:
    text = dig_text(metadata, "annotations", "artifacthub.io/changes")
    try:
        entries = yaml.load(text)
    except yaml.YamlError:
        entries = None
    if not isinstance(entries, list):
        entries = [line.strip(" -") for line in text.splitlines()]
    return list(filter(None, map(_entry_text, entries)))


def _entry_text(entry: object) -> str:
    if not isinstance(entry, dict):
        return " ".join(str(entry or "").split())
    if "description" not in entry:  # A plain entry with a colon in it, such as "fix: a typo".
        return "; ".join(f"{key}: {value}" for key, value in entry.items())
    return " ".join(": ".join(str(entry[key]) for key in ("kind", "description") if entry.get(key)).split())
