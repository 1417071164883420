"""Where a code host looks for the file of a finding."""

from pathlib import Path

from harness.model import Finding
from harness.system.files import absolute


def repository_path(finding: Finding) -> str | None:
    """From the root of the git repository, wherever we ran. A finding about a chart is on its Chart.yaml."""
    name = finding.file or finding.chart
    if not name:
        return None
    path = absolute(Path(name))
    if (path / "Chart.yaml").is_file():
        path /= "Chart.yaml"
    root = next((folder for folder in path.parents if (folder / ".git").exists()), Path.cwd())
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
