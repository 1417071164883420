"""Writes one finding as terminal text, as a Markdown list item or as JSON."""

from collections.abc import Iterable, Iterator

from harness.model import Finding, Severity
from harness.report.terminal import paint, printable, without_colour
from harness.report.wording import location, subject

_DIFF_STYLES = {"+": "green", "-": "removed"}
_MAX_SOURCE_WIDTH = 200


def finding_lines(finding: Finding, where: str = "") -> Iterator[str]:
    first, *rest = finding.message.split("\n")
    colour = "red" if finding.severity == Severity.ERROR else "yellow"
    yield f"{paint(f'{finding.severity} {finding.rule}', colour)}: {paint(first, 'bold')}"
    yield from (f"    {printable(line)}" for line in rest)
    if place := "  ".join(filter(None, [location(finding), subject(finding)])):
        yield f"  {paint('at', 'dim')} {paint(place, 'cyan')}"
    if finding.source_line:
        source = finding.source_line.strip()[:_MAX_SOURCE_WIDTH]
        yield f"  {paint(f'{finding.line:>5} |', 'dim')} {printable(source)}"
    for line in finding.details.rstrip("\n").split("\n") if finding.details else ():
        style = _DIFF_STYLES.get(line.lstrip()[:1])
        yield f"    {paint(line, style) if style else printable(line)}"
    if origin := finding.value_origin:
        written = ":".join(str(part) for part in (origin.file, origin.line) if part)
        yield _labelled("value", f"{origin.key} ({written})" if written else origin.key)
    for name, text in (("seen", where), ("fix", finding.hint), ("again", finding.reproduce)):
        if text:
            yield _labelled(name, text)


def _labelled(name: str, text: str) -> str:
    return f"  {paint(f'{name}:', 'dim')} {printable(text)}"


def plain_findings(findings: Iterable[Finding]) -> str:
    return without_colour("\n\n".join("\n".join(finding_lines(finding)) for finding in findings))
