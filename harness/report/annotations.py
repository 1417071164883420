"""Decides at which file and line a code host shows a finding, and what it says there."""

from pathlib import Path
from typing import NamedTuple

from harness.model import Finding
from harness.report.wording import describe_origin, location, subject
from harness.system.files import absolute


class RepositoryLocation(NamedTuple):
    file: str
    """The path starts at the root of the git repository, whatever the working folder is."""
    line: int | None


def locate_finding(finding: Finding) -> RepositoryLocation | None:
    name = finding.file or finding.chart
    return locate_file(name, finding.line if finding.file else None) if name else None


def locate_file(name: str, line: int | None) -> RepositoryLocation:
    """Locate a file in git. A chart, or a file in an archive or a download, is shown at Chart.yaml."""
    path = absolute(Path(name))
    if holder := _stand_in_file(path):
        path, line = holder, None
    root = next((folder for folder in path.parents if (folder / ".git").exists()), Path.cwd())
    return RepositoryLocation(
        (path.relative_to(root) if path.is_relative_to(root) else path).as_posix(), line
    )


def annotation_lines(finding: Finding) -> list[str]:
    """Return the lines of an annotation, without the file and line that the host shows itself."""
    moved = finding.file and _stand_in_file(absolute(Path(finding.file)))
    lines = [finding.message, "  ".join(filter(None, [location(finding) if moved else "", subject(finding)]))]
    if origin := finding.value_origin:
        lines.append(f"Value: {describe_origin(origin)}")
    return list(filter(None, [*lines, finding.details, finding.hint and f"Fix: {finding.hint}"]))


def _stand_in_file(path: Path) -> Path | None:
    if path.is_file():
        return None
    charts = (folder / "Chart.yaml" for folder in (path, *path.parents))
    return next((file for file in (*charts, *path.parents) if file.is_file()), None)
