"""Annotates the template lines that make an upgrade fail or risky. `check` annotates all else."""

from harness.report.diff.model import DiffReport
from harness.report.formats.github import annotation


def write(report: DiffReport) -> str:
    upgrades = (finding for finding in report.findings if finding.rule.startswith("upgrade/"))
    return "".join(f"{line}\n" for line in (*map(annotation, upgrades), f"{report.headline}."))
