"""Tells which tags of a chart lie in an arm that given values keep from running."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from harness.model import ChartSource, Json
from harness.system.memoize import memoize
from harness.template.analysis.conditions import Condition
from harness.template.analysis.reachability import Reachability
from harness.template.analysis.usage import ValuesUsage, analyse
from harness.template.syntax.tree import Arm


def skipped_tags(source: ChartSource, given: Json) -> Callable[[str, int], bool]:
    """Return a function that tells whether the tag at an offset of a file can't run, whatever calls it."""
    reachability = cache(lambda: Reachability.of(source, given))

    def is_skipped(file: str, offset: int) -> bool:
        return any(
            start <= offset < end and all(reachability().holds(guard) is False for guard in guards)
            for (start, end), guards in _arms(analyse(source)).get(file, {}).items()
        )

    return is_skipped


@memoize(4)
def _arms(usage: ValuesUsage) -> dict[str, dict[tuple[int, int], set[Condition]]]:
    """Return the span of each arm's body by file, with its condition in each invocation."""
    arms: dict[str, dict[tuple[int, int], set[Condition]]] = defaultdict(lambda: defaultdict(set))
    for (frame, tag, guard), taken in () if usage.gave_up or usage.edits_values else usage.branches:
        if taken and isinstance(tag, Arm):
            arms[frame.file.label][tag.end, tag.close.start].add(guard)
    return arms
