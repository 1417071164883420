"""Annotates the lines that it takes two sides to find fault with. `check` annotates all else."""

from harness.report.diff.model import DiffReport, Topic
from harness.report.formats.github import annotation


def write(report: DiffReport) -> str:
    findings = (
        finding
        for topic, _, _, finding in report.highlights
        if finding and topic is not Topic.FIXED
        if topic in (Topic.VALUES, Topic.UNREVIEWED) or finding.rule.startswith(("upgrade/", "bump/"))
    )
    return "".join(f"{line}\n" for line in (*map(annotation, findings), f"{report.headline}."))
