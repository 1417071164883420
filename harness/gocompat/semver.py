"""Evaluates version constraints as Helm does in `kubeVersion` and in dependencies."""

import re
from typing import NamedTuple

_PART = r"(\d+|[xX*])"
_VERSION = rf"[vV]?{_PART}(?:\.{_PART})?(?:\.{_PART})?(?:-([0-9A-Za-z.-]+))?(?:\+[0-9A-Za-z.-]+)?"
_TERM = re.compile(rf"[\s,]*(!=|>=|=>|<=|=<|~>|[=><~^])?\s*{_VERSION}[\s,]*")
_RANGE = re.compile(r"(?<!\S)(\S++)\s+-\s+(\S+)")
_ALIASES = {"=>": ">=", "=<": "<=", "~>": "~", None: "="}


class _Version(NamedTuple):
    numbers: tuple[int, ...]
    """It holds only the numbers that were written: `1.2.x` has two."""
    prerelease: str

    @property
    def order(self) -> tuple[tuple[int, ...], bool, list[tuple[bool, int, str]]]:
        parts = self.prerelease.split(".")
        ranks = [(not part.isdigit(), int(part) if part.isdigit() else 0, part) for part in parts]
        return (*self.numbers, 0, 0, 0)[:3], not self.prerelease, ranks


def _version(parts: tuple[str | None, ...]) -> _Version:
    numbers = []
    for part in parts[:3]:
        if not part or not part.isdigit():
            break
        numbers.append(int(part))
    return _Version(tuple(numbers), parts[3] or "")


def _parse(version: str) -> _Version:
    match = re.fullmatch(_VERSION, version.strip())
    if not match:
        raise ValueError(f"{version!r} is not a version")
    return _version(match.groups())


def sort_key(version: str) -> tuple[object, ...]:
    return _parse(version).order


def satisfies(version: str, constraint: str) -> bool:
    """Return whether a version meets a constraint such as `>=1.19-0 <1.31`, or raise ValueError."""
    actual = _parse(version)
    alternatives = [_terms(alternative, constraint) for alternative in constraint.split("||")]
    return any(
        # A pre-release counts only where the constraint names one, hence the `-0` in `>=1.19-0`.
        (not actual.prerelease or any(bound.prerelease for _, bound in terms))
        and all(_holds(actual, operator, bound) for operator, bound in terms)
        for terms in alternatives
    )


def _terms(text: str, constraint: str) -> list[tuple[str, _Version]]:
    text = _RANGE.sub(r">=\1 <=\2", text)
    terms, position = [], 0
    while match := _TERM.match(text, position):
        terms.append((_ALIASES.get(match[1], match[1]), _version(match.groups()[1:])))
        position = match.end()
    if not terms or position < len(text):
        raise ValueError(f"{constraint!r} is not a version constraint")
    return terms


def _holds(actual: _Version, operator: str, bound: _Version) -> bool:
    written = len(bound.numbers)

    def shares(count: int) -> bool:
        return actual.order[0][:count] == bound.numbers[:count]

    at_least = actual.order >= bound.order
    equal = actual.order == bound.order if written == 3 else shares(written) and at_least
    match operator:
        case "=":
            return equal
        case "!=":
            return not equal
        case ">=":
            return at_least
        case ">":
            return at_least and not equal
        case "<":
            return not at_least
        case "<=":
            return equal or not at_least
        case "~":
            return at_least and shares(min(written, 2))
        case _:
            significant = next((index + 1 for index, number in enumerate(bound.numbers) if number), written)
            return at_least and shares(significant)
