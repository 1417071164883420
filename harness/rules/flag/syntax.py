"""Finds arguments that are written as if a shell would read them."""

import re
from collections.abc import Iterator

from harness.kube.flags import Flag, Word, command_line
from harness.kube.images import parse_image
from harness.kube.pods import Container
from harness.model import Finding, Manifest, Severity
from harness.model.paths import dig_text
from harness.rules.index.workloads import containers_of
from harness.rules.rule import Rule, unversioned_check

QUOTES = Rule(
    "flag/literal-quotes",
    Severity.ERROR,
    "A flag's value is wrapped in quotes that no shell removes, so the program gets them too. It is an "
    "error around an address, a path or a number, otherwise a warning.",
    "drop the inner quotes; to quote for YAML, quote the whole argument",
    'args:\n  - --listen-address=":9100"',
)
SPACES = Rule(
    "flag/spaces",
    Severity.ERROR,
    "One argument has a space before its `=`. A space after it, or a flag and its value or several flags "
    "in one argument, is a warning.",
    "write `--name=value`, and give each flag its own list item",
    "args:\n  - --retention = 24h",
)
DASHES = Rule(
    "flag/dashes",
    Severity.ERROR,
    "A flag starts with three dashes, or with a typographic dash.",
    "start the flag with one or two plain hyphens",
    "args:\n  - --{{ .name }}=1   # the name in the values already starts with a dash",
)
EMPTY_ADDRESS_PART = Rule(
    "flag/incomplete-address",
    Severity.WARNING,
    "An address in a flag ends in a colon, or a URL has no host: a value that it is built from is empty.",
    "check the spelling of the values key that fills that part, or give it a default",
    "args:\n  - --upstream=http://api:{{ .Values.api.prot }}",
)

_NAME = re.compile(r"[\w.-]+")
# Some programs read a list as CSV, where quotes do belong, but none of these is such a list.
_NEVER_QUOTED = re.compile(r"/[\w./-]*|[\w.\[\]:-]*:\d+|\w+://[^\s,]+|\d[\d.]*[a-zA-Z]{0,2}|true|false")
_SECOND_FLAG = re.compile(r"[^\s'\"]*\s+(?:- )?--[a-zA-Z][\w.-]*(?:=\S*)?(?:\s.*)?", re.DOTALL)
_BAD_DASHES = re.compile(r"(?:-{3,}|-?[\u2010-\u2015\u2212]+-?)([a-z][\w.-]*)(?:=.*)?", re.DOTALL)
_INCOMPLETE = re.compile(r"https?://(?:[\w.-]*:)?(?:/.*)?|(?:[\d.]+|localhost|[\w.-]+\.(?:svc|local))?:")
# These join their arguments and parse the text anew, or accept a space before an option's value.
_SPLITS_AGAIN = re.compile(
    r"(?:redis|valkey|keydb)(?:-stack)?(?:-server|-sentinel)?|memcached|envoy|(?:cmd|powershell|pwsh)(?:\.exe)?"
)
_ADDRESS_NAME = re.compile(r"addr|url|listen|host|endpoint|server|upstream|peer", re.IGNORECASE)


@unversioned_check(QUOTES, SPACES, DASHES, EMPTY_ADDRESS_PART)
def flag_syntax(manifest: Manifest) -> Iterator[Finding]:
    for container in containers_of(manifest):
        line = command_line(container)
        splits_again = _SPLITS_AGAIN.fullmatch(_program(container))
        for flag in line.flags:
            if not flag.word.in_script and not splits_again:
                yield from _spaces(manifest, flag)
                yield from _quotes(manifest, flag)
            if _ADDRESS_NAME.search(flag.name) and flag.known and _INCOMPLETE.fullmatch(flag.value or ""):
                message = f"the address in {_shown(flag)} lacks its host, or the port after its colon"
                yield EMPTY_ADDRESS_PART.finding(manifest, flag.path, message)
        for command in line.commands:
            yield from (finding for word in command for finding in _dashes(manifest, word))


def _program(container: Container) -> str:
    """Return the file name of the command, or else the last part of the image's name."""
    name = dig_text(container.body, "command", 0) or parse_image(dig_text(container.body, "image")).repository
    return re.split(r"[/\\]", name)[-1].lower()


def _shown(flag: Flag) -> str:
    """Return the flag without its value, which may be a password."""
    return flag.word.text[: flag.word.text.index(flag.name)] + flag.name.split()[0]


def _spaces(manifest: Manifest, flag: Flag) -> Iterator[Finding]:
    name, value = flag.name.split()[0], flag.value or ""
    if not _NAME.fullmatch(name):
        return
    if flag.joined and flag.name != name == flag.name.rstrip():
        yield SPACES.finding(manifest, flag.path, f"{_shown(flag)} has a space before its `=`")
    elif flag.name.rstrip() != name:
        # Some parsers, and scripts that pass their arguments on unquoted, split it again.
        message = f"{_shown(flag)} and the text after its space reach the program as one argument"
        yield SPACES.finding(manifest, flag.path, message, severity=Severity.WARNING)
    elif flag.joined and value[:1] == " " and value.strip():
        message = f"{_shown(flag)} has a space after its `=`, which becomes part of the value"
        yield SPACES.finding(manifest, flag.path, message, severity=Severity.WARNING)
    elif flag.joined and not value.startswith("-") and _SECOND_FLAG.fullmatch(value) and not _wraps(flag):
        message = f"the value of {_shown(flag)} swallows the next flag, since both are in one argument"
        yield SPACES.finding(manifest, flag.path, message, severity=Severity.WARNING)


def _wraps(flag: Flag) -> bool:
    """Tell whether the flag's value is itself a command line."""
    return any(word in flag.name.lower() for word in ("arg", "cmd", "command", "exec", "opt", "flags"))


def _quotes(manifest: Manifest, flag: Flag) -> Iterator[Finding]:
    value = flag.value or ""
    inner = value[1:-1]
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0] or value[0] in inner:
        return
    if flag.joined and _NAME.fullmatch(flag.name) and not (value[0] == '"' and "," in inner):
        certain = _NEVER_QUOTED.fullmatch(inner) and not flag.word.text.startswith("-D")
        message = f"the quotes around the value of {_shown(flag)} reach the program as part of it"
        yield QUOTES.finding(manifest, flag.path, message, severity=None if certain else Severity.WARNING)


def _dashes(manifest: Manifest, word: Word) -> Iterator[Finding]:
    if not word.in_script and (match := _BAD_DASHES.fullmatch(word.text)):
        message = f"{word.text[: match.end(1)]!r} is no flag: write --{match[1]}"
        yield DASHES.finding(manifest, word.path, message)
