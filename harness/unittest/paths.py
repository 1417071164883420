"""Finds values in a document by a YAML path, such as `spec.containers[?(@.name == "web")].image`."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from harness.gocompat.regex import BadRegex, RegexTooLarge, compile_regex
from harness.gocompat.yaml_v3_writer import scalar_text, sorted_keys
from harness.model import FieldPath


class BadPath(ValueError):
    """The text is no YAML path."""


class PathMatch(NamedTuple):
    path: FieldPath
    value: Any


Step = Callable[[PathMatch, PathMatch], Iterable[PathMatch]]
"""A step or an operand leads from a value, and from the document's root, to other values."""
Condition = Callable[[PathMatch, PathMatch], bool]

_MAX_NESTING = 50
_NAME = r"[^.\[) &|=!><~]+"
_QUOTED = r"""'(?:[^'\\]|\\['\\])*'|"(?:[^"\\]|\\["\\])*\""""
_INTEGER = r"\s*([-+]?[0-9]{1,18})?\s*"
_NUMBER = r"-?(?:[0-9]{1,18}\.?[0-9]*|\.[0-9]+)(?:[eE]-?[0-9]+)?"
_ORDERINGS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def find(document: Any, path: str) -> list[PathMatch]:
    """Return what the path selects; the empty path selects the document. Raises BadPath."""
    root = PathMatch((), document)
    return list(compile_path(path)(root, root))


@lru_cache(maxsize=4096)
def compile_path(path: str) -> Step:
    """Parse a path, or raise BadPath."""
    return _Parser(path).whole()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._position, self._depth = text, 0, 0

    def whole(self) -> Step:
        first = None if self._take(r"\$") else self._take(r"[^.\[\]) &|=!><~]+")
        path = self._path([self._child(first[0])] if first else [])
        if self._position < len(self._text):
            self._refuse("`.name`, `[index]` or `['name']`")
        return path

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self._text, self._position):
            self._position = match.end()
        return match

    def _refuse(self, wanted: str) -> NoReturn:
        raise BadPath(f"expected {wanted} at character {self._position + 1} of the path {self._text!r}")

    def _path(self, steps: list[Step]) -> Step:
        while step := self._step():
            steps.append(step)
        return _chain(steps)

    def _step(self) -> Step | None:
        if self._take(r"\.\.(?=\[\?\()"):
            condition = self._filter()
            return lambda at, root: (each for each in _descendants(at, root) if condition(each, root))
        if self._take(r"\.\.(?=\[)"):
            return _descendants
        if name := self._take(r"\.\.([^.\[]+)" if not self._depth else rf"\.\.({_NAME})"):
            return _chain([_descendants, self._child(name[1])])
        if name := self._take(rf"\.({_NAME})"):
            return self._child(name[1])
        if names := self._take(rf"\s*\[\s*((?:{_QUOTED})(?:\s*,\s*(?:{_QUOTED}))*)\s*\]"):
            return self._members([quoted[1:-1] for quoted in re.findall(_QUOTED, names[1])])
        if self._text.startswith("[?(", self._position):
            test = self._filter()
            return lambda at, root: (
                each
                for each in (_children(at, root) if isinstance(at.value, list) else [at])
                if test(each, root)
            )
        if self._take(r"\[\*\]~$"):
            return lambda at, root: _as_keys(_children(at, root) if isinstance(at.value, dict) else ())
        if self._take(r"\[\s*\*\s*\]"):
            return _children
        return self._items() if self._take(r"\[") else None

    def _child(self, name: str) -> Step:
        return _children if name == "*" else self._members([name])

    def _members(self, escaped: list[str]) -> Step:
        names = [re.sub(r"\\(.?)", r"\1", name) for name in escaped]

        def members(at: PathMatch, _: PathMatch) -> Iterator[PathMatch]:
            for name in names if isinstance(at.value, dict) else ():
                keys = [name] if name in at.value else [key for key in at.value if scalar_text(key) == name]
                yield from (PathMatch((*at.path, name), at.value[key]) for key in keys)

        return (lambda at, root: _as_keys(members(at, root))) if self._take("~$") else members

    def _items(self) -> Step:
        slices: list[slice] = []
        while not slices or self._take(","):
            match = self._take(rf"{_INTEGER}(:{_INTEGER}(?::{_INTEGER})?)?")
            assert match
            start, stop, step = (int(number) if number else None for number in match.group(1, 3, 4))
            if match[2] and step != 0:
                slices.append(slice(start, stop, step))
            elif start is not None and not match[2]:
                slices.append(slice(start, start + 1 or None))
            else:
                self._refuse("an index, a slice or a quoted name")
        if not self._take(r"\]"):
            self._refuse("`]`")
        return lambda at, _: (
            PathMatch((*at.path, index), at.value[index])
            for part in (slices if isinstance(at.value, list) else ())
            for index in range(len(at.value))[part]
        )

    def _filter(self) -> Condition:
        self._take(r"\[\?\(")
        return self._closed_by(r"\)\]", "`)]`")

    def _closed_by(self, pattern: str, wanted: str) -> Condition:
        """Parse conditions that are joined by `&&` and `||`, and the bracket after them."""
        self._depth += 1
        if self._depth > _MAX_NESTING:
            self._refuse("fewer nested brackets")
        groups = [[self._condition()]]
        while joiner := self._take(r"\s*(&&|\|\|)"):
            if joiner[1] == "||":
                groups.append([])
            groups[-1].append(self._condition())
        if not self._take(rf"\s*{pattern}"):
            self._refuse(wanted)
        self._depth -= 1
        return lambda at, root: any(all(test(at, root) for test in group) for group in groups)

    def _condition(self) -> Condition:
        negated = False
        while self._take(r"\s*!"):
            negated = not negated
        test = self._closed_by(r"\)", "`)`") if self._take(r"\s*\(") else self._comparison()
        return lambda at, root: test(at, root) != negated

    def _comparison(self) -> Condition:
        left, is_path = self._operand()
        if self._take(r"\s*=~\s*"):
            regex = self._regex()
            return lambda at, root: _all_and_some(
                isinstance(each.value, str) and bool(regex.search(each.value)) for each in left(at, root)
            )
        if sign := self._take(r"\s*([=!]=|[<>]=?)"):
            right, relation = self._operand()[0], sign[1]
            return lambda at, root: _all_and_some(
                _holds(one.value, relation, other.value)
                for one in left(at, root)
                for other in right(at, root)
            )
        return lambda at, root: any(is_path or each.value is True for each in left(at, root))

    def _operand(self) -> tuple[Step, bool]:
        """Return the source of an operand's values, and whether it is a path."""
        if start := self._take(r"\s*([@$])"):
            path, from_root = self._path([]), start[1] == "$"
            return (lambda at, root: path(root if from_root else at, root)), True
        value: Any
        if literal := self._take(r"""\s*('[^']*'|"[^"]*")"""):
            value = literal[1][1:-1]
        elif literal := self._take(r"\s*(true|false|null)"):
            value = {"true": True, "false": False}.get(literal[1])
        elif literal := self._take(rf"\s*({_NUMBER})"):
            value = float(literal[1])
        else:
            self._refuse("`@`, `$`, a number or a quoted string")
        return (lambda *_: [PathMatch((), value)]), False

    def _regex(self) -> Any:
        literal = self._take(r"/((?:[^/\\]|\\.)*)/") or self._refuse("a /regular expression/")
        try:
            return compile_regex(literal[1].replace(r"\/", "/"))
        except (BadRegex, RegexTooLarge) as error:
            raise BadPath(f"invalid regular expression in the path {self._text!r}: {error}") from None


def _chain(steps: list[Step]) -> Step:
    def follow(at: PathMatch, root: PathMatch) -> list[PathMatch]:
        found = [at]
        for step in steps:
            found = [below for each in found for below in step(each, root)]
        return found

    return follow


def _children(at: PathMatch, _: PathMatch) -> list[PathMatch]:
    if isinstance(at.value, dict):
        return [PathMatch((*at.path, scalar_text(key)), at.value[key]) for key in sorted_keys(at.value)]
    items = at.value if isinstance(at.value, list) else ()
    return [PathMatch((*at.path, index), item) for index, item in enumerate(items)]


def _descendants(at: PathMatch, root: PathMatch) -> Iterator[PathMatch]:
    for child in _children(at, root):
        yield from _descendants(child, root)
    yield at


def _as_keys(members: Iterable[PathMatch]) -> Iterator[PathMatch]:
    return (PathMatch(member.path, member.path[-1]) for member in members)


def _all_and_some(results: Iterable[bool]) -> bool:
    return set(results) == {True}


def _holds(one: Any, sign: str, other: Any) -> bool:
    """Compare two scalars. Values of different types are unequal, and have no order."""
    types = {type(one), type(other)}
    ordered = types <= {int, float} or types == {str}
    if sign in _ORDERINGS:
        return ordered and bool(_ORDERINGS[sign](one, other))
    is_equal = (ordered or types in ({bool}, {type(None)})) and one == other
    return bool(is_equal) == (sign == "==")
