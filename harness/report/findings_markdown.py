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
        return "- " + "<br>".join(lines) + "\n"
    if finding.value_origin:
        lines.append(f"From the value {code(finding.value_origin.key)}")
    if finding.hint:
        lines.append(f"Fix: {prose(finding.hint)}")
    if finding.reproduce:
        lines.append(f"Reproduce: {code(finding.reproduce)}")
    block = f"- {'<br>'.join(lines)}\n"
    if finding.details:
        details = fenced(finding.details.split("\n"), _MOST_LINES)
        block += "\n" + indent(folded("Details of", finding.rule, details), "  ")
    return block
