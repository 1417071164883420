"""Writes one finding as terminal text, as a Markdown list item or as JSON."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from harness.model import Finding, Json, Severity, format_path
from harness.report.markup import code, code_block, collapsible, prose
from harness.report.terminal import paint, printable, without_colour
from harness.report.wording import describe_origin, location, subject

_DIFF_STYLES = {"+": "green", "-": "removed"}
_MAX_SOURCE_WIDTH = 200
_MOST_LINES = 80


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
        yield _labelled("value", describe_origin(origin))
    for name, text in (("seen", where), ("fix", finding.hint), ("again", finding.reproduce)):
        if text:
            yield _labelled(name, text)


def _labelled(name: str, text: str) -> str:
    return f"  {paint(f'{name}:', 'dim')} {printable(text)}"


def plain_findings(findings: Iterable[Finding]) -> str:
    return without_colour("\n\n".join("\n".join(finding_lines(finding)) for finding in findings))


def finding_markdown(finding: Finding, where: str, *, brief: bool = False) -> str:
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
        details = code_block(finding.details.split("\n"), _MOST_LINES)
        block += "\n" + indent(collapsible("Details of", finding.rule, details), "  ")
    return block


def finding_json(finding: Finding) -> Json:
    ref, origin = finding.object, finding.value_origin
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "hint": finding.hint,
        "chart": finding.chart,
        "cases": finding.cases,
        "object": ref
        and {"apiVersion": ref.api_version, "kind": ref.kind, "namespace": ref.namespace, "name": ref.name},
        "path": format_path(finding.path) if finding.path else None,
        "file": finding.file,
        "line": finding.line,
        "values": finding.values,
        "sourceLine": finding.source_line,
        "valueOrigin": origin and origin._asdict(),
        "details": finding.details,
        "reproduce": finding.reproduce,
    }
