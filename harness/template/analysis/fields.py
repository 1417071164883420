"""Finds the YAML fields that a tag's output is written under, from the indentation of the template."""

import re

from harness.template.analysis.records import TagSite
from harness.template.syntax.tree import parse

_KEY = re.compile(r"( *(?:- +)*)([\w./-]+):(?:\s|$)")
_INDENT = re.compile(r"\bn?indent +(\d+)")
_LOOK_BACK = 20_000


def fields_of(site: TagSite) -> tuple[str, ...]:
    """Return the fields around a tag, outermost first, or nothing if the text does not show them."""
    frame, tag = site.frame, site.tag
    if frame.file.name == "values.yaml":
        return ()
    *above, before = _text_before(site).split("\n")
    stated = _INDENT.search(tag.code)
    fields: list[str] = []
    if own := _KEY.match(before):
        fields, depth = [own[2]], own.end(1)
    elif stated and not before.strip():
        depth = int(stated[1]) + 1 if _lists_at(above, int(stated[1])) else int(stated[1])
    else:
        depth = len(before) - len(before.lstrip()) + before.lstrip().startswith("-")
    for line in reversed(above):
        if depth and (key := _KEY.match(line)) and key.end(1) < depth:
            fields.append(key[2])
            depth = key.end(1)
    outer = fields_of(frame.callers[0]) if frame.callers else ()
    return (*outer, *reversed(fields))


def _lists_at(above: list[str], indent: int) -> bool:
    """Return whether the output continues a list that is indented as far as its key."""
    for line in reversed(above):
        own = len(line) - len(line.lstrip())
        if line.strip() and not line.lstrip().startswith(("{{", "#")) and own <= indent:
            return own == indent and (line[own] == "-" or line.rstrip().endswith(":")) and _ends(above, line)
    return False


def _ends(above: list[str], line: str) -> bool:
    """Return whether a line can take more list items, as only a list item or a bare key can."""
    written = [text for text in above[-40:] if _writes(text)]
    return line.lstrip().startswith("-") or written[-1:] == [line]


def _writes(line: str) -> bool:
    return bool(_INDENT.search(line) or (line.strip() and not line.lstrip().startswith(("{{", "#"))))


def is_inline(site: TagSite) -> bool:
    """Return whether a tag writes a word within a line, or a quoted text, rather than whole lines."""
    if site.frame.file.name == "values.yaml" or "quote" in site.tag.code:
        return True
    before = _text_before(site).rpartition("\n")[2]
    return not _INDENT.search(site.tag.code) and bool(before.strip() or site.frame.callers)


def is_key(site: TagSite) -> bool:
    """Return whether a tag writes the key of a YAML field."""
    file = site.frame.file
    return file.name != "values.yaml" and parse(file.chart.text(file.name)).text.startswith(
        ": ", site.tag.end
    )


def _text_before(site: TagSite) -> str:
    frame, end = site.frame, site.tag.start
    return parse(frame.file.chart.text(frame.file.name)).text[max(0, frame.start, end - _LOOK_BACK) : end]
