"""Edits the `{{ }}` actions of a chart's templates without moving any line."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from harness.model import ChartSource

MARK = "helmharnessmark"
"""This prefix marks what we add to a copy of a chart."""

QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\.)*+')"""
_ACTION = re.compile(rf"""\{{\{{(?:-\s)?/\*(?s:.*?)(?:\*/|\Z)|(\{{\{{(?:[^"`'{{}}]++|{QUOTED})*+\}}\}})""")
_TOKEN = re.compile(rf"{QUOTED}|\)[.\w]*|[$.\w]+|\s+|.")


def actions(source: ChartSource, words: re.Pattern[str]) -> Iterator[str]:
    """Yield each action of a chart and its subcharts that holds one of the words."""
    for chart in source.family():
        for name in chart.templates:
            yield from actions_in(chart.text(name), words)


def actions_in(text: str, words: re.Pattern[str]) -> Iterator[str]:
    """Yield each action of a text that holds one of the words."""
    if "{{" in text and words.search(text):
        yield from filter(words.search, _ACTION.findall(text))


def rewrite_actions(
    source: ChartSource, words: re.Pattern[str], rewrite: Callable[[re.Match[str], str], str]
) -> ChartSource:
    """Return a copy in which `rewrite(action, file)` replaces each action that holds one of the words."""

    def rewritten(name: str) -> bytes:
        text, file = source.files[name].decode(errors="surrogateescape"), source.label_of(name)
        if not words.search(text):
            return source.files[name]
        text = _ACTION.sub(lambda each: rewrite(each, file) if words.search(each[1] or "") else each[0], text)
        return text.encode(errors="surrogateescape")

    subcharts = tuple(rewrite_actions(subchart, words, rewrite) for subchart in source.subcharts)
    return with_files(replace(source, subcharts=subcharts), {n: rewritten(n) for n in source.templates})


def with_files(source: ChartSource, files: Mapping[str, bytes]) -> ChartSource:
    """Return a copy of the chart with these files added or replaced."""
    return replace(source, files={**source.files, **files})


def with_prelude(source: ChartSource, text: str) -> ChartSource:
    """Return a copy with a template that runs before all others. Helm runs the deepest path first."""

    def depth(chart: ChartSource) -> int:
        own = (name.count("/") for name in chart.templates)
        return max((1, *own, *(2 + depth(subchart) for subchart in chart.subcharts)))

    return with_files(source, {f"templates/{'a/' * depth(source)}{MARK}.yaml": text.encode()})


def filter_first_argument(action: str, functions: Collection[str], command: Callable[[int], str]) -> str:
    """Pipe the first argument of each call to these functions through `command(offset of the call)`."""
    if not any(function in action for function in functions):
        return action
    tokens = [token for token in _TOKEN.finditer(action) if not token[0].isspace()]
    opened: list[int] = []
    closing = {}
    for index, token in enumerate(tokens):
        if token[0] == "(":
            opened.append(index)
        elif token[0][0] == ")" and opened:
            closing[opened.pop()] = index
    insertions = []
    for index, token in enumerate(tokens):
        if token[0] not in functions:
            continue
        argument, call = tokens[index + 1], command(token.start())
        if argument[0][0] in "|)-}":
            insertions.append((token.start(), f"{call} | "))  # The argument is piped in.
        else:
            end = tokens[closing.get(index + 1, index + 1)].end()
            insertions += [(argument.start(), f"({call} "), (end, ")")]
    parts, position = [], 0
    for offset, text in sorted(insertions):
        parts += [action[position:offset], text]
        position = offset
    return "".join(parts) + action[position:]
