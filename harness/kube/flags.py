"""Parses a container's command line into words, flags, comma lists and feature gates."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from harness.gocompat.scalars import BOOLEANS
from harness.kube.pods import Container
from harness.kube.shell import script_index, split_commands
from harness.model import FieldPath
from harness.model.paths import dig_text, select

# Linux refuses to start a program with a longer argument; it also stops variables that double each other.
MAX_EXPANDED = 128 * 1024

_REFERENCE = re.compile(r"\$\$|\$\(([^)]{0,253})\)")
_FLAG = re.compile(r"--?([A-Za-z][^=]*)(?:=(.*))?", re.DOTALL)


class Word(NamedTuple):
    text: str
    """In this text `$(VAR)` is expanded and, in a script, the shell's quotes are removed."""
    path: FieldPath
    """This path leads to the item of `command` or `args` that holds the word."""
    known: bool = True
    """It is False if a part is filled in at run time, as from a Secret or by the shell."""
    in_script: bool = False


class Flag(NamedTuple):
    name: str
    """The name is everything between the dashes and the first `=`, stray spaces included."""
    value: str | None
    """The value is what follows the `=`, or else the next word if that is no flag."""
    word: Word
    known: bool
    """This says whether `value` is what the program gets."""
    command: int
    """This is the index of the flag's command in `CommandLine.commands`."""

    @property
    def path(self) -> FieldPath:
        return self.word.path

    @property
    def joined(self) -> bool:
        """Return whether the flag has an `=`. If not, it may be a switch and `value` an argument."""
        return "=" in self.word.text


@dataclass(frozen=True)
class CommandLine:
    commands: tuple[tuple[Word, ...], ...]
    """There is one command, unless a `sh -c` script runs several or a `--` starts another program."""
    flags: tuple[Flag, ...]

    def named(self, name: str) -> list[Flag]:
        """Return each use of a flag, in order; the dashes of `name` may be left out."""
        return [flag for flag in self.flags if flag.name == name.lstrip("-")]

    def values(self, name: str) -> list[str]:
        return [flag.value or "" for flag in self.named(name)]

    def value(self, name: str) -> str | None:
        """Return a flag's last value, which counts. It is empty for a bare switch, and None if absent."""
        return next(reversed(self.values(name)), None)

    def items(self, name: str) -> list[str]:
        """Return the items of a comma list, over all its repeats."""
        return comma_items(self.values(name))

    def gates(self) -> dict[str, bool]:
        return feature_gates(self.items("feature-gates"))


def comma_items(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def feature_gates(items: Sequence[str]) -> dict[str, bool]:
    """Return the well-formed `Name=true` items; the last setting of a gate counts."""
    pairs = (item.partition("=") for item in items)
    return {name.strip(): BOOLEANS[on.strip()] for name, _, on in pairs if on.strip() in BOOLEANS}


def enables(items: Sequence[str], name: str) -> bool:
    """Return whether a `--controllers` list enables `name`: the first `name` or `-name` wins, else `*`."""
    return next((item == name for item in items if item in (name, f"-{name}")), "*" in items)


def references(text: str) -> list[str]:
    """Return the names in each `$(NAME)` that the kubelet tries to expand; `$$(NAME)` is an escape."""
    return [match[1] for match in _REFERENCE.finditer(text) if match[1] is not None]


def environment(container: Container) -> dict[str, str | None]:
    """Return the variables in `env`, expanded, with None for a value that is known only at run time."""
    variables: dict[str, str | None] = {}
    for _, entry in select(container.body, "env", "*"):
        if name := dig_text(entry, "name"):
            text, known = _expand(_as_text(entry.get("value")), variables)
            variables[name] = text if known and not entry.get("valueFrom") else None
    return variables


def command_line(container: Container) -> CommandLine:
    """Parse `command` and `args`. What the image's own entry point adds can't be seen."""
    written = [
        (path, _as_text(item))
        for field in ("command", "args")
        for path, item in select(container.body, field, "*", at=container.path)
    ]
    variables = environment(container) if any("$(" in text for _, text in written) else {}
    expanded = [(path, *_expand(text, variables)) for path, text in written]
    commands = tuple(_commands([Word(text, path, known) for path, text, known in expanded]))
    flags = (flag for index, words in enumerate(commands) for flag in _flags(words, index))
    return CommandLine(commands, tuple(flags))


def _as_text(value: object) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _expand(text: str, variables: Mapping[str, str | None]) -> tuple[str, bool]:
    if "$" not in text:
        return text, True
    values = [variables.get(name) for name in references(text)]
    if sum(len(value or "") for value in values) > MAX_EXPANDED:
        return text, False

    def replacement(match: re.Match[str]) -> str:
        value = "$" if match[1] is None else variables.get(match[1])
        return match[0] if value is None else value

    return _REFERENCE.sub(replacement, text), None not in values


def _commands(words: list[Word]) -> Iterator[tuple[Word, ...]]:
    index = script_index([word.text for word in words])
    groups = [words]
    if index is not None:
        script = words[index]
        scripted = [
            [
                Word(text, script.path, literal and (script.known or "$(" not in text), in_script=True)
                for text, literal in command
            ]
            for command in split_commands(script.text)
        ]
        groups = [*scripted, words[index + 1 :]]
    for group in groups:
        cuts = [-1, *(at for at, word in enumerate(group) if word.text == "--"), len(group)]
        yield from (tuple(group[start + 1 : end]) for start, end in pairwise(cuts) if end > start + 1)


def _flags(words: Sequence[Word], command: int) -> Iterator[Flag]:
    for word, following in zip(words, [*words[1:], None], strict=True):
        if not (match := _FLAG.fullmatch(word.text)):
            continue
        if match[2] is None and following and not _FLAG.fullmatch(following.text):
            yield Flag(match[1], following.text, word, word.known and following.known, command)
        else:
            yield Flag(match[1], match[2], word, word.known, command)
