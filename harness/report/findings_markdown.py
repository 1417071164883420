"""A finding as an item of a Markdown list."""

from textwrap import indent

from harness.model import Finding
from harness.report.markup import code, fenced, folded, prose
from harness.report.wording import location, subject

_MOST_LINES = 80


def finding_block(finding: Finding, where: str, *, brief: bool = False) -> str:
    lines = [f"**{prose(finding.rule)}** {prose(finding.message)}"]
    facts = [code(text) for text in (location(finding), subject(finding)) if text]
    lines.append(" · ".join(filter(None, [*facts, prose(where)])))
    if brief:
        return "- " + "<br>".join(lines)
    if finding.value_origin:
        lines.append(f"From the value {code(finding.value_origin.key)}")
    if finding.hint:
        lines.append(f"Fix: {prose(finding.hint)}")
    details = fenced(finding.details.split("\n"), _MOST_LINES) if finding.details else ""
    if finding.reproduce:
        details += f"\nReproduce: {code(finding.reproduce)}\n"
    label = "Details of" if finding.details else "Reproduce"
    more = "\n" + indent(folded(label, finding.rule, details), "  ", lambda _: True) if details else ""
    return f"- {'<br>'.join(lines)}\n{more}"
