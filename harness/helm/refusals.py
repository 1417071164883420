"""Finds the `required` or `fail` that stopped a render. Helm names only the outermost `include`."""

import re

from harness.chart.tree import chart_tree
from harness.helm.actions import MARK, filter_first_argument, rewrite_actions
from harness.model import ChartSource

REFUSAL = re.compile(r"execution error at \((.+?):(\d+):\d+\): (.*)", re.DOTALL)
_FUNCTIONS = re.compile("required|fail")
_TAG = re.compile(rf"{MARK}(\d+);")


def is_indirect(message: str, source: ChartSource) -> bool:
    """Tell whether a `required` or `fail` stopped the render from within an `include` or `tpl`."""
    if not (refusal := REFUSAL.match(message)):
        return False
    chart, name = chart_tree(source).find_file(refusal[1])
    lines = chart.text(name).split("\n")[int(refusal[2]) - 1 :]
    return not lines or bool(re.search(r"\b(?:include|tpl)\b", lines[0]))


class TaggedRefusals:
    """Holds a copy of a chart in which each `required` and `fail` puts a number before its message."""

    def __init__(self, original: ChartSource) -> None:
        self._calls: list[tuple[str, str, int]] = []
        self.source = rewrite_actions(original, _FUNCTIONS, self._tag)

    def place(self, message: str | None) -> tuple[str, int] | tuple[()]:
        """Return the file and line of the call that made the copy fail with this message, if one did."""
        if not (tag := _TAG.search(message or "")):
            return ()
        file, text, offset = self._calls[int(tag[1])]
        return file, text.count("\n", 0, offset) + 1

    def _tag(self, action: re.Match[str], file: str) -> str:
        def command(offset: int) -> str:
            self._calls.append((file, action.string, action.start() + offset))
            return f'print "{MARK}{len(self._calls) - 1};"'

        return filter_first_argument(action[0], ("required", "fail"), command)
