"""Finds the fault in an nginx configuration file, with crossplane."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import crossplane
from crossplane.analyzer import DIRECTIVES

from harness.languages.fault import SyntaxFault
from harness.system.memoize import memoize

_LONGEST = 256 * 1024
_DEEPEST = 100
# A file may be included in any of these blocks.
_CONTEXTS = (
    (),
    ("http",),
    ("http", "server"),
    ("http", "server", "location /"),
    ("stream",),
    ("http", "upstream u"),
)
_MAIN = re.compile(r"^[ \t]*+events\s*+\{", re.MULTILINE)
_DIRECTIVE_NAME = re.compile(r"[a-z]{1,20}(?:_[a-z]{1,20}){1,6}")
_BRACED_VARIABLE = re.compile(r"\$\{(\w+)\}")
# Lua has a syntax of its own, which crossplane only approximates.
_LUA = re.compile(r"_by_lua(?:_block)?\s")
# Newer versions of nginx allow what crossplane's table refuses in these words.
_OUTDATED = ('invalid number of arguments in "keepalive" directive',)
_TOO_DEEP = SyntaxFault(1, "nested too deeply")


@memoize(2**22, size=lambda text, **_: len(text))
def nginx_fault(text: str, *, is_main: bool = False) -> SyntaxFault | None:
    """Return the first fault that nginx finds wherever the file is included. No `include` is followed."""
    if len(text) > _LONGEST or _LUA.search(text):
        return None
    # crossplane joins `${name}` to the next word.
    text = _BRACED_VARIABLE.sub(r"$\1", text)
    with TemporaryDirectory() as folder:
        file = Path(folder, "nginx.conf")
        file.write_text(f"{text}\n", "utf-8", "replace")
        if fault := _token_fault(file, text.split("\n")):
            return None if fault is _TOO_DEEP else fault
        attempts = []
        for blocks in _CONTEXTS[:1] if is_main or _MAIN.search(text) else _CONTEXTS:
            opening = "".join(f"{block} {{" for block in blocks)
            file.write_text(f"{opening}{text}\n{'}' * len(blocks)}\n", "utf-8", "replace")
            if not (faults := _directive_faults(file)):
                return None
            attempts.append(faults)
    # The file is meant for the block in which it is read the furthest.
    return min(attempts, key=lambda faults: (-faults[0].line, len(faults)))[0]


def _token_fault(file: Path, lines: list[str]) -> SyntaxFault | None:
    """Return an unbalanced brace, or a directive that lacks its end. crossplane's parser lets some pass."""
    start: tuple[str, int] | None = None
    depth = previous_line = 0
    try:
        for token, line, quoted in crossplane.lex(str(file)):
            mark = "" if quoted else token
            if mark.startswith("#"):
                continue
            if start and (
                mark == "}" or (line > previous_line and _starts_directive(mark, start, line, lines))
            ):
                return SyntaxFault(previous_line, f'directive "{start[0]}" is not terminated by ";"')
            if mark in (";", "{") and not start:
                return SyntaxFault(line, f'unexpected "{mark}"')
            if not start and (meant := _misspelt(mark)):
                return SyntaxFault(line, f'unknown directive "{mark}"; did you mean "{meant}"?')
            if (depth := depth + (mark == "{") - (mark == "}")) > _DEEPEST:
                return _TOO_DEEP
            start = None if mark in (";", "{", "}") else start or (token, line)
            previous_line = line
    except crossplane.errors.NgxParserBaseException as error:
        return SyntaxFault(error.lineno, error.strerror)
    return SyntaxFault(previous_line, 'unexpected end of file, expecting ";" or "}"') if start else None


def _misspelt(word: str) -> str | None:
    """Return the directive that has one letter more or less than an unknown one."""
    if word in DIRECTIVES or not _DIRECTIVE_NAME.fullmatch(word):
        return None
    return _by_omission().get(word) or next(filter(DIRECTIVES.__contains__, _omissions(word)), None)


def _omissions(word: str) -> Iterator[str]:
    return (word[:index] + word[index + 1 :] for index in range(len(word)))


@cache
def _by_omission() -> dict[str, str]:
    return {shorter: name for name in DIRECTIVES for shorter in _omissions(name)}


def _starts_directive(word: str, start: tuple[str, int], line: int, lines: list[str]) -> bool:
    """Tell whether a line's first word is the next directive: one that lines up with the unfinished one."""

    def indentation(number: int) -> int:
        text = "".join(lines[number - 1 : number])
        return len(text) - len(text.lstrip())

    return word in DIRECTIVES and start[0] in DIRECTIVES and indentation(line) == indentation(start[1])


def _directive_faults(file: Path) -> list[SyntaxFault]:
    errors = crossplane.parse(str(file), single=True)["errors"]
    faults = (SyntaxFault(error["line"] or 1, error["error"].partition(f" in {file}")[0]) for error in errors)
    return [fault for fault in faults if fault.cause not in _OUTDATED]
