"""Finds the example values that a values.yaml gives in its comments."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from textwrap import dedent
from typing import Any

from harness.gocompat.yaml import YamlError, lines_by_path, load
from harness.model import Json
from harness.model.paths import dig, leaves
from harness.template.analysis.conditions import ValuePath

_MARK = re.compile(r"^( *)#+ ?")
_YAML = re.compile(r""" *(- +\S|["']?[\w./-]+["']?:( |$))""")
_OPENS_BLOCK = re.compile(r"[:-] +([|>][-+\d]*|[\[{][^\]}]*|[\"'][^\"']*) *$")
# Tools that write a values.schema.json read the lines between two of these marks.
_SCHEMA_BLOCK = re.compile(r"# *@schema *$.*?# *@schema *$", re.MULTILINE | re.DOTALL)
_PROSE = re.compile(
    r" *(?i:refs?|see|notes?|e\.?g\.?|ex\.?|examples?|default|todo|docs?|warning|info|usage):"
)
# `# key: What the key is for` documents an option; it is no example.
_SENTENCE = re.compile(r"[\w.-]+: [A-Za-z]+( [\w(`'][^ ]*){3}")
_PLACEHOLDER = re.compile(
    r"<[\w -]+>|\.\.\.|\bYOUR[_-]|\b[xX]{3,}\b|: (string|integer|boolean)$", re.MULTILINE
)
# One line with several words, a choice between words, or a word in backquotes.
_WORDS = re.compile(
    r"\A[A-Za-z\"'`][^\n{}=]*(?:\b[a-z]+,? [a-z]+,? [a-z]+\b|\w (?:or|\|) [\w\"']|`)[^\n{}=]*\Z"
)
_TAKES_WORDS = re.compile(r"(?i)description|summary|message|text|title|expr|value|command|query|subject")


def commented_examples(
    text: str, values: Json, is_read: Callable[[ValuePath], bool]
) -> Iterator[tuple[ValuePath, Any]]:
    try:
        keys = {line: path for path, line in lines_by_path(text).items() if path and _of_names(path)}
    except YamlError:
        return
    lines = text.split("\n")
    before: ValuePath = ()
    for is_comment, run in groupby(enumerate(lines, 1), lambda entry: bool(_MARK.match(entry[1]))):
        numbered = list(run)
        if not is_comment:
            before = next((_names(keys[n]) for n, _ in reversed(numbered) if n in keys), before)
            continue
        above, below = (_names(keys.get(n, ())) for n in (numbered[0][0] - 1, numbered[-1][0] + 1))
        comment = _SCHEMA_BLOCK.sub("#", "\n".join(line for _, line in numbered))
        for index, example in enumerate(_snippets(comment.split("\n"))):
            parents = [before[:end] for end in reversed(range(len(before)))]
            parents = [below[:-1], *parents] if below else parents
            owners = [path for path in (above if index == 0 else (), below) if path]
            yield from _placed(example, parents, owners, values, is_read)


def _placed(
    example: Any,
    parents: list[ValuePath],
    owners: list[ValuePath],
    values: Json,
    is_read: Callable[[ValuePath], bool],
) -> Iterator[tuple[ValuePath, Any]]:
    """Yield the options that a snippet names, or else the empty key beside it, each with its value."""
    empty = [path for path in owners if dig(values, *path) in (None, {}, [])]
    if _is_prose(example, is_read) or _is_outline(example):
        return
    if isinstance(example, dict):
        for parent in [*empty, *parents[:2]]:
            if all(is_read((*parent, key)) for key in example):
                if parent in empty:
                    yield parent, example
                yield from (((*parent, key), value) for key, value in example.items() if value)
                return
    for path in empty:
        if dig(values, *path) is None or isinstance(dig(values, *path), type(example)):
            yield path, example
            return


def _is_outline(example: Any) -> bool:
    """Return whether a snippet's list items name their fields, and leave the values to the reader."""
    return any(leaf is None and not _of_names(path) for path, leaf in leaves(example))


def _is_prose(example: Any, is_read: Callable[[ValuePath], bool]) -> bool:
    """Return whether a snippet only parses as YAML by chance, as a list of remarks does."""
    if isinstance(example, list):
        return any(isinstance(item, str) and _WORDS.search(item) for item in example) or any(
            isinstance(item, dict) and len(item) == 1 and _is_prose(item, is_read) for item in example
        )
    return any(
        ("." in key and is_read(tuple(key.split("."))))
        or (isinstance(value, str) and _WORDS.search(value) and not _TAKES_WORDS.search(key))
        for key, value in example.items()
    )


def _snippets(comments: list[str]) -> Iterator[Any]:
    """Yield the value of each stretch of a comment that is YAML."""
    stretch: list[str] = []
    for line in [*(_MARK.sub(r"\1", comment) for comment in comments), "."]:
        is_prose = _PROSE.match(line) or _SENTENCE.match(line.lstrip())
        looks_right = _YAML.match(line) and not is_prose
        depth = _depth(line) - _depth(stretch[0]) if stretch else 0
        if stretch and (depth > 0 or (looks_right and depth == 0)):
            # Outside a block of text or brackets, other lines are remarks on the example.
            if looks_right or any(map(_OPENS_BLOCK.search, stretch)):
                stretch.append(line)
            continue
        if stretch and not _PLACEHOLDER.search(snippet := dedent("\n".join(stretch))):
            try:
                if isinstance(value := load(snippet + "\n"), dict | list):
                    yield value
            except YamlError:
                pass
        stretch = [line] if looks_right else []


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _of_names(path: tuple[str | int, ...]) -> bool:
    return all(isinstance(step, str) for step in path)


def _names(path: tuple[str | int, ...]) -> ValuePath:
    return tuple(map(str, path))
