"""Splits a shell script into the words of its commands, without running or expanding anything."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_SHELLS = frozenset(("sh", "bash", "ash", "dash", "zsh", "ksh"))
_TOKEN = re.compile(
    r"""(?P<joined>\\\n)
      | (?P<blank>[^\S\n]+)
      | <<-?[ \t]*['"\\]?(?P<heredoc>\w+)['"]?
      | (?P<redirect><<<|&>>?|[<>]+&?)
      | (?P<end>[\n;&|()])
      | '(?P<single>[^']*+)'?
      | "(?P<double>(?:[^"\\]++|\\.)*+)"?
      | (?P<substitution>\$\((?:[^()]++|\([^()]*+\))*+\)?|\$\{[^}]*+\}?|`[^`]*+`?|\$)
      | \\(?P<escaped>.?)
      | (?P<plain>[^\s'"\\$`;&|()<>]+)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(?:\n|([$`"\\]))')


class ShellWord(NamedTuple):
    text: str
    """The text has its quotes removed."""
    literal: bool
    """It is false if the shell substitutes a part of it."""


def script_index(arguments: Sequence[str]) -> int | None:
    """Return the script's index in `sh -c SCRIPT`, `bash -e -c SCRIPT` or `tini -- sh -ec SCRIPT`."""
    in_shell = has_script = False
    for index, word in enumerate(arguments):
        if not in_shell:
            in_shell = word.rpartition("/")[2] in _SHELLS
        elif re.fullmatch(r"[-+][-a-zA-Z]+", word):
            has_script = has_script or (word[1] != "-" and "c" in word)
        elif not re.fullmatch(r"[-+][a-zA-Z]*o", arguments[index - 1]):
            return index if has_script else None
    return None


def split_commands(script: str) -> list[list[ShellWord]]:
    """Return the words of each simple command, less comments, redirections and here-documents."""
    commands: list[list[ShellWord]] = [[]]
    parts: list[ShellWord] = []
    heredocs: list[str] = []
    redirected = False
    script += "\n"
    position = 0
    while token := _TOKEN.match(script, position):
        kind, position = token.lastgroup or "", token.end()
        text = token[kind]
        if kind == "plain" and not parts and text.startswith("#"):
            position = script.find("\n", position)
        elif kind in ("blank", "heredoc", "redirect", "end"):
            descriptor = kind == "redirect" and len(parts) == 1 and parts[0].text.isdigit()
            if parts and not redirected and not descriptor:
                commands[-1].append(_word(parts))
            redirected = kind == "redirect" or (redirected and not parts and kind == "blank")
            parts = []
            if kind == "heredoc":
                heredocs.append(text)
            elif kind == "end":
                commands.append([])
                while text == "\n" and heredocs:
                    position = _after_line(script, position, heredocs.pop())
        elif kind == "double":
            unescaped = _ESCAPE_IN_QUOTES.sub("", text)
            parts.append(ShellWord(_ESCAPE_IN_QUOTES.sub(r"\1", text), not re.search("[$`]", unescaped)))
        elif kind != "joined":
            parts.append(ShellWord(text, kind != "substitution"))
    return [command for command in commands if command]


def _word(parts: list[ShellWord]) -> ShellWord:
    return ShellWord("".join(part.text for part in parts), all(part.literal for part in parts))


def _after_line(script: str, start: int, marker: str) -> int:
    line = re.compile(rf"^\t*{marker}\n", re.MULTILINE).search(script, start)
    return line.end() if line else len(script)
