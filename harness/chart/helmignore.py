"""Decides which of a chart's files its .helmignore leaves out."""

import re
from functools import lru_cache
from typing import NamedTuple

IGNORE_FILE = ".helmignore"
_ALWAYS_IGNORED = "templates/.?*"
_LONGEST_LINE = 2**16 - 2
# Go's globs: a backslash escapes, `^` negates a class, and `-` and `]` in a class must be escaped.
_CLASS_CHARACTER = r"\\.|[^\\\]-]"
_RANGE = re.compile(rf"({_CLASS_CHARACTER})(?:-({_CLASS_CHARACTER}))?")
_GLOB_PART = re.compile(rf"\[(?P<outside>\^?+)(?P<ranges>(?:{_RANGE.pattern})++)\]|\\.|[^\\\[]")


class _Pattern(NamedTuple):
    line: str
    glob: re.Pattern[str] | None
    """This is the compiled pattern, or None if the line is malformed."""

    def ignores(self, name: str, is_folder: bool) -> bool:
        subject = name if "/" in self.line.removesuffix("/") else name.rpartition("/")[2]
        matches = bool(self.glob and self.glob.fullmatch(subject))
        # Unlike in .gitignore, `!x` ignores everything that is not x.
        return (matches and (is_folder or not self.line.endswith("/"))) != self.line.startswith("!")


class IgnoreRules:
    """Holds the patterns of one .helmignore file. Get it from `ignore_rules`, which caches it."""

    def __init__(self, content: bytes) -> None:
        lines = [*map(str.strip, content.decode("utf-8-sig", "replace").split("\n")), _ALWAYS_IGNORED]
        self._patterns = [_Pattern(line, _compile(line)) for line in lines if line and line[0] != "#"]
        self.malformed = [pattern.line for pattern in self._patterns if pattern.glob is None]
        """The lines that Helm may refuse."""
        self.ignores = lru_cache(maxsize=1024)(self._ignores)

    def _ignores(self, name: str, is_folder: bool) -> bool:
        return any(pattern.ignores(name, is_folder) for pattern in self._patterns)

    def leaves_out(self, file: str) -> bool:
        """Return whether Helm skips a file, or a folder that holds it."""
        folders = (file[:index] for index, character in enumerate(file) if character == "/")
        return self.ignores(file, False) or any(self.ignores(folder, True) for folder in folders)


# Most charts keep the file that `helm create` wrote, and name their templates alike.
ignore_rules = lru_cache(maxsize=64)(IgnoreRules)


def _compile(line: str) -> re.Pattern[str] | None:
    glob = line.removeprefix("!").removesuffix("/").removeprefix("/")
    parts = list(_GLOB_PART.finditer(glob))
    if "**" in line or len(line) > _LONGEST_LINE or sum(len(part[0]) for part in parts) < len(glob):
        return None
    first, *rest = "".join(map(_as_regex, parts)).split("[^/]*")
    # As in Go, a star takes the shortest text that fits and is not tried again, so matching stays quick.
    middle = "".join(f"(?>[^/]*?{chunk})" for chunk in rest[:-1])
    return re.compile(first + middle + (f"[^/]*{rest[-1]}" if rest else ""), re.DOTALL)


def _as_regex(part: re.Match[str]) -> str:
    if not part["ranges"]:
        return {"*": "[^/]*", "?": "[^/]"}.get(part[0]) or re.escape(part[0][-1])
    bounds = ((low[-1], (high or low)[-1]) for low, high in _RANGE.findall(part["ranges"]))
    inside = "|".join(f"[{re.escape(low)}-{re.escape(high)}]" for low, high in bounds if low <= high)
    return f"(?{'!' if part['outside'] else '='}{inside or '(?!)'})."
