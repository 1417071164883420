"""Reads chart-testing's configuration, so that a repository needn't say the same twice."""

from pathlib import Path
from typing import NamedTuple

from harness.plan.yaml_document import read_document
from harness.system.files import label

_LIST = {"type": ["array", "string", "null"], "items": {"type": "string"}}
_KEYS = ("chart-dirs", "charts", "excluded-charts", "chart-repos")
_SCHEMA = {
    "type": "object",
    "properties": dict.fromkeys(_KEYS, _LIST)
    | {"target-branch": {"type": "string"}, "check-version-increment": {"type": "boolean"}},
}
_PLACES = ("ct.y*ml", ".ct.y*ml", ".ct/ct.y*ml", ".github/**/ct.y*ml", ".github/**/ct[-_]*.y*ml", "*/ct.y*ml")


class ChartTesting(NamedTuple):
    file: str
    folders: list[str]
    excluded: list[str]
    repositories: dict[str, str]
    branch: str | None
    checks_version: bool
    """Whether a changed chart must have a higher version, as is chart-testing's default."""


def find_chart_testing(root: Path) -> ChartTesting | None:
    found = [
        file for place in _PLACES for file in sorted(root.glob(place)) if file.parent.name != "workflows"
    ]
    if not found:
        return None
    # Where there is one file for linting and one for installing, the first leaves out fewer charts.
    file = min(found, key=lambda each: "install" in each.name)
    data = read_document(file, _SCHEMA).data

    def items(key: str) -> list[str]:
        value = data.get(key) or []
        return [item.strip() for item in value.split(",")] if isinstance(value, str) else value

    return ChartTesting(
        label(file),
        items("charts") or items("chart-dirs") or ["charts"],
        items("excluded-charts"),
        {name: url for name, _, url in (entry.partition("=") for entry in items("chart-repos")) if url},
        data.get("target-branch"),
        data.get("check-version-increment", True),
    )
