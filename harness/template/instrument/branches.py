"""Lists the branches of a template, and the lines that each one holds."""

from collections.abc import Iterator, Sequence

from harness.model.coverage import FILE_OFFSET, Branch, BranchId
from harness.template.syntax.tree import Arm, Comment, Control, Define, Node, Template, Text, walk


def branches_of(template: Template, file: str) -> Iterator[Branch]:
    yield Branch(BranchId(file, FILE_OFFSET), "file", 1, "", _spans(template.body))
    for node in walk(template.body):
        if isinstance(node, Define):
            yield Branch(BranchId(file, node.start), "define", node.line, node.name, _spans(node.body))
        elif isinstance(node, Arm):
            name, close = BranchId(file, node.start), node.close
            spans = _spans(node.body, node.line if node.keyword == "else" else None)
            yield Branch(name, node.keyword, node.line, _code(node), spans, close.line, close.start)
        elif isinstance(node, Control) and can_skip(node):
            last = node.arms[-1]
            yield Branch(BranchId(file, last.start, taken=False), last.keyword, last.line, _code(last))


def can_skip(control: Control) -> bool:
    """Tell whether running no arm counts as a branch. For `range` it doesn't: an `if` often guards it."""
    return control.arms[-1].keyword in ("if", "with")


def _code(arm: Arm) -> str:
    return " ".join(arm.code.split())


def _spans(body: Sequence[Node], opening: int | None = None) -> tuple[tuple[int, int], ...]:
    spans = [(opening, opening)] if opening else []
    for line in _lines(body):
        first = spans.pop()[0] if spans and spans[-1][1] >= line - 1 else line
        spans.append((first, line))
    return tuple(spans)


def _lines(body: Sequence[Node]) -> Iterator[int]:
    for node in body:
        if isinstance(node, Text):
            yield from (line for line, text in enumerate(node.text.split("\n"), node.line) if text.strip())
        elif isinstance(node, Control):
            yield from (arm.line for arm in node.arms if arm.keyword != "else")
        elif not isinstance(node, Comment | Define):
            yield from range(node.line, node.last_line + 1)
