"""Collects what a chart's templates, comments, schema and ci/ files say about each of its options."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from harness.commands.explore.examples import commented_examples
from harness.commands.explore.settings import settings_in
from harness.model import Json
from harness.template.analysis.conditions import EACH, ValuePath, facts
from harness.template.analysis.evaluation import value_at
from harness.template.analysis.fields import fields_of
from harness.template.analysis.records import Use, UseKind
from harness.template.analysis.usage import ValuesUsage

_SCHEMA_TYPES = {"string": str, "array": list, "object": dict, "boolean": bool, "integer": int, "number": int}
AS_TEXT = frozenset({UseKind.PRINTED, UseKind.QUOTED, UseKind.TEXT})
_WRITING = AS_TEXT | {UseKind.DUMPED}
_USES_LOOKED_AT = 6
_SWITCH_WORDS = ("enable", "create", "disable", "automount", "honor", "readonly")


@dataclass
class ChartOption:
    uses: list[Use] = field(default_factory=list)
    children: dict[str, None] = field(default_factory=dict)
    compared: list[Any] = field(default_factory=list)
    examples: list[Any] = field(default_factory=list)

    @property
    def kinds(self) -> set[UseKind]:
        return {use.kind for use in self.uses}


class OptionIndex:
    def __init__(self, usage: ValuesUsage, defaults: Json, sample_files: list[Json]) -> None:
        self.defaults = defaults
        self.known: dict[ValuePath, ChartOption] = defaultdict(ChartOption)
        self.schema_at = usage.schema_at
        self.landings = cache(self._landings)
        for use in usage.uses:
            self.known[use.path].uses.append(use)
            for end, step in enumerate(use.path):
                self.known[use.path[:end]].children[step] = None
        for site, _ in usage.branches:
            for fact, _ in facts(site.local_guard):
                if fact.operator == "equals" and fact.operand not in self.known[fact.path].compared:
                    self.known[fact.path].compared.append(fact.operand)
        read = set(self.known)
        for chart, scope, _ in usage.members:
            within = {path[len(scope) :] for path in read if path[: len(scope)] == scope}
            for path, value in commented_examples(
                chart.text("values.yaml"), chart.values, within.__contains__
            ):
                self._add_example((*scope, *path), value)
        for values in sample_files:
            for setting in settings_in(values, self.defaults):
                self._add_example(setting.path, setting.value)

    def written(self, path: ValuePath) -> list[Use]:
        """Return the uses that write an option, or its items, to the output."""
        options = (self.known.get(path), self.known.get((*path, EACH)))
        return [use for option in options if option for use in option.uses if use.kind in _WRITING]

    def _landings(self, path: ValuePath) -> list[tuple[str, ...]]:
        """Return the YAML fields that an option's value is written under, for its first few uses."""
        sites = list({(use.site.frame, use.site.tag): use.site for use in self.written(path)}.values())
        return [fields for site in sites[:_USES_LOOKED_AT] if (fields := fields_of(site))]

    def is_chart_wide(self, path: ValuePath) -> bool:
        """Return whether an option near the top of the values is written by several templates."""
        frames = [use.site.frame for use in self.written(path)]
        files = {site.frame.file for frame in frames for site in frame.callers} | {f.file for f in frames}
        return (len(path) == 1 or path[0] == "global") and len(files) > 1

    def _add_example(self, path: ValuePath, value: Any) -> None:
        if path not in self.known or not value:
            return
        option, default = self.known[path], value_at(self.defaults, path)
        if isinstance(default, dict | list) and not isinstance(value, dict | list):
            return
        if isinstance(default, int | float) and isinstance(value, str | dict | list) and " " in str(value):
            return
        # The example of the key above it has slipped down.
        is_text = default is None and option.kinds - {UseKind.TESTED} == {UseKind.PRINTED}
        if is_text and isinstance(value_at(value, (EACH,)), dict) and not option.children:
            return
        if value not in option.examples and value != default:
            option.examples.append(value)
        for child in option.children:
            self._add_example((*path, child), value_at(value, (child,)))

    def schema_lists(self, path: ValuePath, word: str) -> list[Any]:
        """Return what the schemas of a path list under a keyword such as `enum` or `type`."""
        given = (part.get(word) for part in self.schema_at(path) if part.get(word) is not None)
        return [item for value in given for item in (value if isinstance(value, list) else [value])]

    def schema_types(self, path: ValuePath) -> tuple[type, ...]:
        names = map(str, self.schema_lists(path, "type"))
        return tuple(_SCHEMA_TYPES[name] for name in names if name in _SCHEMA_TYPES)

    def is_switch(self, path: ValuePath) -> bool:
        option, default = self.known[path], value_at(self.defaults, path)
        if default is not None or option.children:
            return isinstance(default, bool)
        if any(isinstance(value, bool) for value in (*option.examples, *option.compared)):
            return True
        copied = any(UseKind.DUMPED in self.known[path[:end]].kinds for end in range(1, len(path)))
        is_item = (*path[:-1], EACH) in self.known and bool(self.known[*path[:-1], EACH].children)
        only_tested = option.kinds == {UseKind.TESTED} and not (option.examples or copied or is_item)
        return path[-1].lower().startswith(_SWITCH_WORDS) or bool in self.schema_types(path) or only_tested
