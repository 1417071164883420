"""Parses Go's text/template, as Helm reads it, into a tree with positions.

Offsets count characters and lines count from 1. Trees are shared between callers: never change one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from harness.model.errors import LineError
from harness.system.memoize import memoize
from harness.template.syntax.pipelines import MAX_NESTING, QUOTED, Pipeline, parse_pipeline, unquote

_SPACE = " \t\r\n"
_TAG = re.compile(
    rf"""\{{\{{(-[{_SPACE}])?+
    (?: (/\*)(?s:.*?)\*/(?:[{_SPACE}]-)?
      | \s*+ (?:(else\s+(?:if|with)|if|else|end|with|range|define|block|template|break|continue)\b)?+
        ((?:[^"`'}}]++|{QUOTED})*+)
    )\}}\}}""",
    re.VERBOSE,
)
_NAME = re.compile(QUOTED)
_TRIM_RIGHT = tuple(f"{space}-}}}}" for space in _SPACE)


class TemplateSyntaxError(LineError):
    pass


@dataclass(slots=True, eq=False)
class Text:
    """Holds literal text, without the spaces that trim markers remove. It is never empty."""

    start: int
    end: int
    line: int
    text: str


@dataclass(slots=True, eq=False)
class Tag:
    """Stands for one `{{ }}`. Its offsets include the delimiters."""

    start: int
    end: int
    line: int
    last_line: int
    trim_left: bool
    trim_right: bool
    code: str
    """The code is what follows the keyword and any template name."""

    @property
    def pipeline(self) -> Pipeline:
        return parse_pipeline(self.code)


@dataclass(slots=True, eq=False)
class Action(Tag):
    """An action prints the result of its pipeline, unless that sets variables."""


@dataclass(slots=True, eq=False)
class Comment(Tag):
    """Stands for `{{/* ... */}}`."""


@dataclass(slots=True, eq=False)
class Jump(Tag):
    keyword: str
    """It is `break` or `continue`."""


@dataclass(slots=True, eq=False)
class TemplateCall(Tag):
    """Stands for `{{ template "name" pipeline }}`. An `include` is a function in a pipeline instead."""

    name: str


@dataclass(slots=True, eq=False)
class Section(Tag):
    """Holds an opening tag, and the nodes up to the `else` or `end` that closes it."""

    keyword: str
    body: list["Node"]
    close: Tag


@dataclass(slots=True, eq=False)
class Arm(Section):
    """Holds one part of a Control. `keyword` is `if`, `with`, `range` or `else`; `else if` has `if`."""


@dataclass(slots=True, eq=False)
class Define(Section):
    """Holds a named template. `keyword` is `define`, or `block`, which also calls it on the spot."""

    name: str


@dataclass(slots=True, eq=False)
class Control:
    """Holds an `if`, `with` or `range` and each of its `else` parts. At most one arm runs."""

    arms: list[Arm]


Node: TypeAlias = Text | Action | Comment | Jump | TemplateCall | Control | Define


@dataclass(slots=True, eq=False)
class Template:
    text: str
    body: list[Node]
    defines: list[Define]
    """This lists each `define` and `block` in order. They are in `body` as well."""


def walk(nodes: Sequence[Node]) -> Iterator[Node | Arm]:
    """Yield every node and arm, in the order of the text."""
    pending: list[Node | Arm] = list(reversed(nodes))
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Control):
            pending += reversed(node.arms)
        elif isinstance(node, Section):
            pending += reversed(node.body)


@memoize(4 * 2**20, size=len)
def parse(text: str) -> Template:
    """Parse a template's tags, or raise TemplateSyntaxError. Pipelines are parsed when asked for."""
    builder = _TreeBuilder(Template(text, [], []))
    position, line, trim = 0, 1, False
    while True:
        start = text.find("{{", position)
        literal = text[position:] if start < 0 else text[position:start]
        kept = literal.lstrip(_SPACE) if trim else literal
        first = position + len(literal) - len(kept)
        first_line, line = line, line + literal.count("\n")
        match = _TAG.match(text, start) if start >= 0 else None
        if match and match[1]:
            kept = kept.rstrip(_SPACE)
        if kept:
            first_line += text.count("\n", position, first)
            builder.body.append(Text(first, first + len(kept), first_line, kept))
        if start < 0:
            return builder.finish()
        if not match:
            raise TemplateSyntaxError("this action, or a string or comment in it, is not closed", line)
        position = match.end()
        trim = text.endswith(_TRIM_RIGHT, start, position)
        last_line = line + text.count("\n", start, position)
        code = (match[4] or "")[: -1 if trim else None].strip()
        builder.add(match[2] or match[3], (start, position, line, last_line, bool(match[1]), trim), code)
        line = last_line


_TagPosition: TypeAlias = tuple[int, int, int, int, bool, bool]
_UNCLOSED = Tag(0, 0, 0, 0, False, False, "")


class _TreeBuilder:
    def __init__(self, template: Template) -> None:
        self.template = template
        self.body = template.body
        self.open: list[tuple[Section, Control | None, list[Node]]] = []

    def add(self, keyword: str | None, place: _TagPosition, code: str) -> None:
        if keyword is None:
            self.body.append(Action(*place, code))
        elif keyword == "end":
            self.close(Tag(*place, code), keyword)
        elif keyword in ("if", "with", "range"):
            control = Control([Arm(*place, code, keyword, [], _UNCLOSED)])
            self.body.append(control)
            self.enter(control.arms[0], control)
        elif keyword == "/*":
            self.body.append(Comment(*place, code))
        elif keyword in ("break", "continue"):
            self.body.append(Jump(*place, code, keyword))
        elif keyword.startswith("else"):
            self.add_else(Arm(*place, code, keyword.split()[-1], [], _UNCLOSED))
        else:
            self.add_named(keyword, place, code)

    def add_else(self, arm: Arm) -> None:
        control = self.close(arm, "else")
        if control is None or control.arms[-1].keyword == "else":
            raise TemplateSyntaxError("unexpected {{ else }}", arm.line)
        control.arms.append(arm)
        self.enter(arm, control)

    def add_named(self, keyword: str, place: _TagPosition, code: str) -> None:
        quoted = _NAME.match(code)
        if not quoted:
            raise TemplateSyntaxError(f"{keyword} needs a name in quotes", place[2])
        name, code = unquote(quoted[0]), code[quoted.end() :].strip()
        if keyword == "template":
            self.body.append(TemplateCall(*place, code, name))
            return
        define = Define(*place, code, keyword, [], _UNCLOSED, name)
        self.body.append(define)
        self.template.defines.append(define)
        self.enter(define, None)

    def enter(self, section: Section, control: Control | None) -> None:
        if len(self.open) >= MAX_NESTING:
            raise TemplateSyntaxError(f"nested deeper than the limit of {MAX_NESTING} levels", section.line)
        self.open.append((section, control, self.body))
        self.body = section.body

    def close(self, tag: Tag, keyword: str) -> Control | None:
        if not self.open:
            raise TemplateSyntaxError(f"unexpected {{{{ {keyword} }}}}", tag.line)
        section, control, self.body = self.open.pop()
        section.close = tag
        return control

    def finish(self) -> Template:
        if self.open:
            section = self.open[-1][0]
            raise TemplateSyntaxError(f"this {section.keyword} has no {{{{ end }}}}", section.line)
        return self.template


def prints_nothing(node: Node) -> bool:
    if isinstance(node, Define):
        return node.keyword == "define"
    return isinstance(node, Comment) or (isinstance(node, Text) and node.text.isspace())
