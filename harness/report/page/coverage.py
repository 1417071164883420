"""Turns template coverage into cards that mark the missed branches in each template's text."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from harness.model.coverage import Branch, Coverage
from harness.report.coverage import headline, outcome, percent
from harness.report.page.content import Card, ChartCoverage, MissedBranch, Place, TemplateFile, TemplateLine
from harness.report.wording import Tone

_CONTEXT_LINES = 2


def coverage_cards(coverage: Coverage) -> Iterator[Card]:
    """Yield a card for each chart, the least covered first. Its files with the most misses come first."""
    for chart, part in sorted(coverage.by_chart().items(), key=lambda pair: pair[1].branches.percent):
        ranked = sorted(part.files, key=lambda file: -len(part.of_file(file).missed()))
        files = [_file(part.of_file(file), file, chart) for file in ranked]
        shown = ChartCoverage(part.branches.percent, [file for file in files if file.excerpts])
        tone: Tone = "quiet" if shown.files else "good"
        yield Card(tone, [Place(chart, headline(part))], chart, percent(part.branches), coverage=shown)


def _file(coverage: Coverage, file: str, chart: str) -> TemplateFile:
    texts = coverage.texts[file].removesuffix("\n").split("\n")
    never_ran = {number for number, ran in coverage.lines_of(file).items() if not ran}
    missed = _missed_by_line(coverage)
    near = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    shown = {number + step for number in (*never_ran, *missed) for step in near}
    lines = (
        TemplateLine(number, text.removesuffix("\r"), number in never_ran, missed.get(number, ()))
        for number, text in enumerate(texts, 1)
    )
    excerpts = [list(run) for is_shown, run in groupby(lines, lambda line: line.number in shown) if is_shown]
    return TemplateFile(file.removeprefix(f"{chart}/"), headline(coverage), excerpts)


def _missed_by_line(coverage: Coverage) -> dict[int, list[MissedBranch]]:
    """Return the missed branches, each with only the values that the missed ones around it don't need."""
    tags = defaultdict(set)
    for branch in coverage.choices():
        tags[branch.line].add(branch.id.offset)
    found = defaultdict(list)
    around: list[Branch] = []
    for branch in coverage.missed():
        around = [outer for outer in around if branch.id.offset < outer.end]
        if around and not branch.id.taken and around[-1].id.offset == branch.id.offset:
            # A condition that was never true or false was never tested, which its own arm already shows.
            continue
        needs = [guard for guard in branch.guards if all(guard not in outer.guards for outer in around)]
        name = f"{branch.keyword} {branch.code}".strip() if len(tags[branch.line]) > 1 else branch.keyword
        found[branch.line].append(MissedBranch(f"This `{name}` {outcome(branch)}", needs))
        around.append(branch)
    return found
