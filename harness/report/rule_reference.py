"""Describes rules for the terminal, and as the reference in the docs."""

import re
from collections.abc import Sequence
from itertools import groupby

from harness.policy.examples import ExampleResult
from harness.report.terminal import paint, printable, printable_lines
from harness.report.wording import count
from harness.rules.rule import Rule

_PREFACE = """\
# Rule reference

Written by `helm-harness rules --format markdown`; `helm-harness rules ID` shows a rule with an example.
The severity is the usual one: some rules warn where they can't be sure. [Configuration](configuration.md)
says how to change it or silence a finding, and [Policies](policies.md) which packs are on by default.
"""


def listing(rules: Sequence[Rule]) -> str:
    width = max(len(rule.id) for rule in rules)
    return "".join(
        f"{paint(rule.id.ljust(width), 'bold')}  {rule.severity:<7}  {printable(rule.summary)}\n"
        for rule in rules
    )


def explanation(rule: Rule) -> str:
    parts = [f"{paint(rule.id, 'bold')} ({rule.severity})", printable_lines(rule.summary)]
    if rule.example:
        lines = (f"    {printable(line)}" for line in rule.example.strip("\n").split("\n"))
        parts.append("\n".join([paint("Example", "bold"), *lines]))
    return "\n\n".join([*parts, f"{paint('Fix:', 'bold')} {printable(rule.remedy)}"]) + "\n"


def markdown_reference(rules: Sequence[Rule]) -> str:
    lines = [_PREFACE]
    for family, members in groupby(rules, lambda rule: rule.id.partition("/")[0]):
        lines += f"## {_cell(family)}\n", "| rule | severity | what is wrong | what to do |", "|---" * 4 + "|"
        lines += [f"| `{r.id}` | {r.severity} | {_cell(r.summary)} | {_cell(r.remedy)} |" for r in members]
        lines.append("")
    return "\n".join(lines)


def _cell(text: str) -> str:
    """Escape a text for a Markdown table, keeping its code spans."""
    parts = re.split(r"(`[^`]+`)", printable(" ".join(text.split())))
    parts[::2] = [re.sub(r"[\\`*_\[<&]", r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts).replace("|", "\\|")


def example_results(results: Sequence[ExampleResult]) -> str:
    failed = [result for result in results if result.problem]
    problems = (f"{each.file}:{each.line}: {each.rule} {each.name}: {each.problem}" for each in failed)
    lines = [f"{paint('FAIL', 'red')}  {printable(problem)}" for problem in problems]
    verdict = paint("Failed", "red") if failed else paint("Passed", "green")
    rules = count(len({result.rule for result in results}), "rule")
    total = f"{verdict}. {count(len(results), 'example')} of {rules}: {len(failed)} wrong\n"
    return "\n".join([*lines, total])
