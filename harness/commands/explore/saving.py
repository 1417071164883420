"""Adds cases to harness.yaml, keeping its comments and layout."""

import io
import os
import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from harness.gocompat.scalars import resolve
from harness.model import Chart, Json
from harness.plan.config import CONFIG_NAMES, Config
from harness.system.files import absolute, read_bytes, read_text, write_atomically

_INDENTED_KEY = re.compile(r"^[^\s#-].*:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( +)[^\s#-]", re.MULTILINE)
_FIRST_ITEM = re.compile(r"^( *)[^\s#-].*:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( *)- ", re.MULTILINE)


class NewCase(NamedTuple):
    chart: Chart
    name: str
    entry: Json
    """This is the case as harness.yaml spells it."""


def save_cases(config: Config, cases: Iterable[NewCase]) -> tuple[Path, list[str]]:
    """Add the cases that the config file lacks, and return the file and their names."""
    file = config.file or config.folder / CONFIG_NAMES[0]
    text = read_text(file) if config.file else ""
    yaml = _editor(text)
    document = yaml.load(text)
    # A file of comments alone loads as nothing, and would lose them.
    head, document = (
        (text.rstrip() + "\n" if text.strip() else "", CommentedMap()) if not document else ("", document)
    )
    if not document.get("charts") and not document.get("discover"):
        document["discover"] = ["."]  # listing a chart would otherwise drop all the others
    added = [name for case in cases if (name := _add(document, file.parent, case))]
    if added:
        output = io.StringIO()
        yaml.dump(document, output)
        newline = "\r\n" if config.file and b"\r\n" in read_bytes(file) else "\n"
        head = re.sub(r"(?m)^(\{\}|null|~)[ \t]*$\n?", "", head)
        write_atomically(file, (head + output.getvalue()).replace("\n", newline).encode())
    return file, added


def as_yaml(value: Any) -> str:
    output = io.StringIO()
    _editor("").dump(_quoted(value), output)
    return dedent(output.getvalue()).rstrip("\n")


def _editor(text: str) -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 2**16
    yaml.explicit_start = bool(re.search(r"(?m)^---\s*$", text)) or None
    key, item = _INDENTED_KEY.search(text), _FIRST_ITEM.search(text)
    offset = max(len(item[2]) - len(item[1]), 0) if item else 2
    yaml.indent(mapping=len(key[1]) if key else 2, sequence=offset + 2, offset=offset)
    return yaml


def _add(document: Any, folder: Path, case: NewCase) -> str | None:
    charts = _map_in(document, "charts")
    listed = (key for key in charts if absolute(folder / str(key)) == case.chart.path)
    key = next(listed, Path(os.path.relpath(case.chart.path, folder)).as_posix())
    existing = _map_in(_map_in(charts, key), "cases")
    if case.entry in existing.values():
        return None
    names = (case.name, *(f"{case.name}-{count}" for count in range(2, len(existing) + 3)))
    name = next(name for name in names if name not in existing)
    existing[name] = _quoted(case.entry)
    return name


def _map_in(parent: Any, key: str) -> Any:
    if not parent.get(key):
        parent[key] = CommentedMap()
    return parent[key]


def _quoted(value: Any) -> Any:
    """Quote the strings that YAML 1.2 leaves plain but Helm reads as another type, such as `on`."""
    if isinstance(value, dict):
        return {_quoted(key): _quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_quoted(item) for item in value]
    ambiguous = isinstance(value, str) and (resolve(value) != value or "\n" in value)
    return DoubleQuotedScalarString(value) if ambiguous else value
