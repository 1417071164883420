"""Builds GitHub Markdown in which a chart's text stays text, within the size of a comment."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.report.terminal import printable

# GitHub takes 65,536 characters. Bytes are never fewer, and the action adds a line or two.
MAX_BYTES = 64_000

_LONGEST_LINE = 600
_ESCAPED = re.compile(r"[\\`*_\[\]<>|~&$!]|^[-+#=]|(?<=\d)[.)](?= )")
# GitHub links these after it has read the Markdown, so a backslash can't stop it.
_LINKED = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//|[\w+-]+:)|(?<=www)(?=\.)|(?<=GH)(?=-)", re.IGNORECASE)


class CommentSection(NamedTuple):
    """A section is a titled list of blocks, any of which may be left out for lack of room."""

    title: str
    blocks: Sequence[str]


def _line(text: str) -> str:
    text = printable(text.replace("\n", " "))
    rest = f"… ({len(text):,} characters in all)" if len(text) > _LONGEST_LINE else ""
    return text[:_LONGEST_LINE] + rest


def prose(text: str) -> str:
    """Escape a text as one line of Markdown. What it has between backticks is set as code."""
    parts = re.split(r"(?<!`)`([^`]+)`(?!`)", _line(text).strip())
    parts[::2] = [_LINKED.sub("&#8288;", _ESCAPED.sub(r"\\\g<0>", part)) for part in parts[::2]]
    parts[1::2] = map(code, parts[1::2])
    return "".join(parts)


def code(text: str) -> str:
    text = _line(text)
    ticks = "`" * (_longest_ticks(text) + 1)
    pad = " " if "`" in text or not text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def code_block(lines: Iterable[str], most: int) -> str:
    every = list(lines)
    text = "\n".join(map(_line, every[:most]))
    fence = "`" * max(3, _longest_ticks(text) + 1)
    rest = f"\n_{len(every) - most:,} more lines are left out._\n" if len(every) > most else ""
    return f"{fence}diff\n{text}\n{fence}\n{rest}"


def collapsible(label: str, subject: str, body: str, *, shown: bool = False) -> str:
    summary = f"{html.escape(label)} <code>{html.escape(_line(subject))}</code>"
    return f"<details{' open' * shown}><summary>{summary}</summary>\n\n{body}\n</details>\n"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], most: int = 30) -> str:
    """Return a table of Markdown cells, cut at a quarter of a comment to leave room for the details."""
    lines = [f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    room = MAX_BYTES // 4
    for row in rows[:most]:
        line = "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row) + " |"
        if (room := room - len(line.encode())) < 0:
            break
        lines.append(line)
    left_out = len(rows) + 2 - len(lines)
    return "\n".join(lines) + "\n" + (f"\n_{left_out} more rows are left out._\n" if left_out else "")


def fit_comment(opening: str, parts: Sequence[CommentSection], whole: str) -> str:
    """Join as many blocks as fit in a comment, and name the command `whole` that shows the rest."""
    pieces, left_out = [opening], []
    room = MAX_BYTES - len(opening.encode()) - 1000
    for title, blocks in parts:
        heading, kept = f"#### {title}\n", 0
        for block in blocks:
            piece = block if kept else f"{heading}\n{block}"
            if (size := len(piece.encode()) + 1) <= room:
                pieces.append(piece)
                room -= size
                kept += 1
        if kept < len(blocks):
            left_out.append(f"{len(blocks) - kept} of {len(blocks)} under “{title}”")
    if left_out:
        pieces.append(
            f"**Left out to fit GitHub's limit:** {', '.join(left_out)}. `{whole}` shows everything.\n"
        )
    return "\n".join(pieces)


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
