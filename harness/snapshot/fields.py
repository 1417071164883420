"""Compares the canonical forms of two objects with deepdiff."""

from collections.abc import Iterator
from typing import Any

from harness.model import Change, FieldPath, Json
from harness.model.paths import dig
from harness.snapshot.canonical import ABSENT, Lines, as_shown, canonical_fields, is_same
from harness.snapshot.changes import line_changes
from harness.snapshot.serializer import sorted_keys


class _WholeValues:
    """This operator keeps deepdiff out of texts and lists, which it compares in quadratic time."""

    def match(self, level: Any) -> bool:
        return level.up is not None

    def give_up_diffing(self, level: Any, diff_instance: Any) -> bool:
        if not is_same(level.t1, level.t2):
            diff_instance.custom_report_result("values_changed", level)
        return True


def field_changes(old: Json, new: Json) -> Iterator[Change]:
    """Yield the changes between two objects, in the order of their fields."""
    if is_same(old, new):
        return
    from deepdiff import DeepDiff  # It is slow to import, and most runs find no difference.

    fields = list(canonical_fields(old, new))
    # The maps are flat, since deepdiff's cost for each key grows with its depth.
    before = {index: field.old for index, field in enumerate(fields) if field.old is not ABSENT}
    after = {index: field.new for index, field in enumerate(fields) if field.new is not ABSENT}
    operators: list[Any] = [_WholeValues()]
    tree = DeepDiff(before, after, threshold_to_diff_deeper=0, custom_operators=operators, view="tree")
    for [index] in sorted(level.path(output_format="list") for levels in tree.values() for level in levels):
        path, one, other = fields[index]
        if isinstance(one, Lines):
            yield from line_changes(path, one, other)
        else:
            yield Change(path, as_shown(one), as_shown(other))


def first_difference(old: Any, new: Any) -> FieldPath:
    """Return the path in `new` of the first field that differs."""
    steps: list[tuple[str | int, Any]] = []
    if isinstance(old, dict) and isinstance(new, dict):
        steps = [(key, old.get(key)) for key in sorted_keys({*old, *new})]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        steps = list(enumerate(old))
    for step, before in steps:
        if before != (after := dig(new, step)):
            return (step, *first_difference(before, after))
    return ()
