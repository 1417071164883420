"""Reads and writes the baseline: the findings that a repository accepts, so that only new ones fail."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.model import Finding, HarnessError, format_path
from harness.model.paths import without_indices
from harness.model.results import CaseResult
from harness.plan.yaml_document import published_schema, read_document
from harness.system.files import label, write_atomically

_HEADER = (
    "# Findings that don't fail the run. `helm-harness update --baseline` rewrites this file.\nversion: 1\n"
)
# `update` settles snapshots; the others say that a chart was not checked at all, this time.
_NEVER_ACCEPTED = ("snapshot/", "render/stopped", "lint/check-crashed")
_QUOTED = re.compile(r"(?<!\w)'([^'\n]{1,200})'(?!\w)")


class BaselineEntry(NamedTuple):
    """Identifies an accepted finding. It has no line or message, so that it survives edits to either."""

    chart: str
    rule: str
    object: str = ""
    path: str = ""
    file: str = ""
    about: str = ""
    """This is the name that the finding is about, which tells a new fault from a fixed one."""


class AcceptedCount(NamedTuple):
    times: int
    """One case may have at most this many such findings."""
    line: int


def entry_of(finding: Finding, baseline: Path) -> BaselineEntry:
    entry = BaselineEntry(chart_name(finding.chart or "", baseline), finding.rule)
    if finding.object:
        known_by = finding.path if finding.baseline_path is None else finding.baseline_path
        path = format_path(without_indices(known_by or ()))
        quoted = _QUOTED.search(finding.message)
        return entry._replace(object=str(finding.object), path=path, about=quoted[1] if quoted else "")
    file = (finding.file or "").removeprefix(f"{finding.chart}/")
    inside = finding.chart == "." or file != finding.file
    key = (finding.source_line or "").partition(":")[0].strip()
    return entry._replace(file=file if inside else "", about=key)


def chart_name(chart: str, baseline: Path) -> str:
    return Path(os.path.relpath(chart or ".", label(baseline.parent))).as_posix()


def read_baseline(path: Path) -> dict[BaselineEntry, AcceptedCount]:
    if not path.exists():
        raise HarnessError("no such baseline: write it with `helm-harness update --baseline`", label(path))
    document = read_document(path, published_schema("baseline.schema.json"))
    return {
        BaselineEntry(**{key: value for key, value in item.items() if key != "count"}): AcceptedCount(
            item.get("count", 1), document.line("findings", index)
        )
        for index, item in enumerate(document.data["findings"])
    }


def write_baseline(path: Path, results: Sequence[CaseResult], whole_charts: Iterable[str] | None) -> int:
    """Write the results' findings, replacing the old entries of `whole_charts` (None: of all charts)."""
    old = read_baseline(path) if path.exists() else {}
    replaced = (
        {entry.chart for entry in old}
        if whole_charts is None
        else {chart_name(c, path) for c in whole_charts}
    )
    counts = Counter({entry: allowed.times for entry, allowed in old.items() if entry.chart not in replaced})
    for result in results:
        counts |= Counter(
            entry_of(f, path) for f in result.findings if not f.rule.startswith(_NEVER_ACCEPTED)
        )
    lines = [
        json.dumps(
            {key: value for key, value in entry._asdict().items() if value} | {"count": times},
            ensure_ascii=False,
        )
        for entry, times in sorted(counts.items())
    ]
    if path.suffix == ".json":
        text = '{"version": 1, "findings": [' + ",".join(f"\n  {line}" for line in lines) + "\n]}\n"
    else:
        text = _HEADER + "findings:" + ("".join(f"\n  - {line}" for line in lines) or " []") + "\n"
    write_atomically(path, text.encode())
    return len(lines)
