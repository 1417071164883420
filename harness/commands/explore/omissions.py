"""Finds the inputs that a probe left out, and that a user who turns a feature on would also give."""

import re

from harness.commands.explore.blame import faulty_value, has_shared_key
from harness.commands.explore.builder import ProbeBuilder
from harness.commands.explore.options import AS_TEXT
from harness.commands.explore.settings import OUTSIDE, SHARED_KEY, Probe, Setting, Trust, ordered
from harness.commands.explore.solver import ConditionSolver
from harness.model import Finding, Json, Severity, Trait
from harness.model.paths import dig_map, leaves
from harness.model.spelling import closest
from harness.rules.api.ids import CONFLICT, FORBIDDEN, REQUIRED
from harness.rules.schema.fields import BAD_FORMAT, WRONG_TYPE
from harness.template.analysis.conditions import EACH, Fact, ValuePath
from harness.template.analysis.evaluation import value_at
from harness.template.analysis.fields import fields_of
from harness.template.analysis.records import Use, UseKind
from harness.template.analysis.usage import ValuesUsage

LACKS_FIELD = (REQUIRED.id, "schema/required")


class OmissionFinder:
    def __init__(self, usage: ValuesUsage, solver: ConditionSolver) -> None:
        self._solver = solver
        self.plainer = solver.samples.plainer
        texts = (chart.text("values.yaml") for chart, _, _ in usage.members)
        self._keys = {key for path, _ in leaves(usage.defaults) for key in path}
        self._commented = {key for text in texts for key in re.findall(r"# *(?:- )?([\w-]{1,99}):", text)}

    def blanks(self, finding: Finding, uses: list[Use], base: Probe, needed: Probe) -> list[Fact]:
        """Return the options that values.yaml leaves empty and that only `needed` makes the file print."""
        before, after = (ProbeBuilder(self._solver, (), ordered(probe)) for probe in (base, base | needed))
        counted = AS_TEXT if finding.rule.startswith("render/") else {*AS_TEXT, UseKind.RANGED}
        defaults = self._solver.options.defaults
        # Such as the `key` beside the `name` of a Secret.
        begun = {s.path[:-1] for s in needed if s.path[1:] and value_at(defaults, s.path) in ("", None)}
        # Such as the `existingSecret` that would take the place of a Secret which nothing creates.
        is_brought = Trait.MISSING_OBJECT in finding.traits and finding.severity is Severity.WARNING
        field = (finding.path or ())[-1:] if is_brought and needed else None
        return list(
            dict.fromkeys(
                Fact("true", use.path)
                for use in uses
                if use.kind in counted and self._is_blank(use.path, after.values)
                if (after.holds(use.site.guard) and not before.holds(use.site.guard))
                or (use.path[:-1] in begun and finding.rule in LACKS_FIELD)
                or (field and fields_of(use.site)[-1:] == field and _is_beside(use.path, needed))
            )
        )

    def parts(self, finding: Finding, uses: list[Use], needed: Probe) -> list[Fact]:
        """Return the empty options of a feature that lacks a field, such as the destinations of a backup."""
        options = self._solver.options
        features = {s.path[:-1] for s in needed if s.value is True and s.path[1:]}
        tested = (use.path for use in uses if use.kind is UseKind.TESTED and use.path[:-1] in features)
        empty = (
            path for path in tested if not options.is_switch(path) and not value_at(options.defaults, path)
        )
        return [Fact("true", path) for path in dict.fromkeys(empty)] if finding.rule in LACKS_FIELD else []

    def matching_settings(self, finding: Finding, uses: list[Use], needed: Probe) -> Probe:
        """Return settings for the other places where values.yaml gives a name or port that was changed."""
        if not finding.rule.startswith("ref/"):
            return frozenset()
        defaults = self._solver.options.defaults
        renamed = {
            old: setting
            for setting in ordered(needed)
            if setting.trust < Trust.SWITCH and type(old := value_at(defaults, setting.path)) in (str, int)
            # An empty default mostly stands for the value that the reference still has.
            if (old := old or faulty_value(finding)) and type(old) is type(setting.value)
        }
        # Only what the user writes as Kubernetes reads it: elsewhere the template may read the wrong twin.
        field = (finding.path or ())[-1:] if finding.severity is Severity.WARNING else None
        verbatim = {
            use.path for use in uses if use.path and (use.kind is UseKind.DUMPED or use.path[-1:] == field)
        }
        return frozenset(
            Setting.of(path, renamed[leaf].value, renamed[leaf].trust)
            for used in verbatim
            for below, leaf in leaves(value_at(defaults, used))
            if type(leaf) in (str, int) and leaf in renamed
            if (path := (*used, *(step if isinstance(step, str) else EACH for step in below)))
        )

    def is_misshapen(self, finding: Finding, uses: list[Use], needed: Probe) -> bool:
        """Return whether a template fails on a value that the defaults lack and that has the wrong shape."""
        defaults = self._solver.options.defaults
        begun = (s for s in needed if isinstance(s.value, dict) or not value_at(defaults, s.path[:-1]))
        own = (use for use in uses if use.site.frame.file.label == finding.file)
        read = {use.path for use in own if use.path and use.site.tag.line == finding.line}
        tops = {path[0] for path in read}
        if any(_replaces_scalar(setting, defaults) for setting in needed):
            return True
        # Helm reads the head of each document into a `SimpleHead`.
        is_headless = finding.rule == "yaml/missing-type" or "SimpleHead" in finding.message
        if is_headless and any(map(self._is_no_object, needed)):
            return True
        # With no default and no example, the type of a value is a guess.
        known = self._solver.options.known
        untyped = {s.path for s in needed if value_at(defaults, s.path) is None and s.trust < Trust.LEGAL}
        untyped = {path for path in untyped if path in known and not known[path].examples}
        texts = [s for s in needed if s.path in untyped and isinstance(s.value, str)]
        if finding.rule.startswith("config/") and any(s.value in finding.message for s in texts):
            return True
        if finding.rule == WRONG_TYPE.id and any(
            _is_guess_at(finding, s) for s in needed if s.path in known and value_at(defaults, s.path) is None
        ):
            return True
        # An option that values.yaml never mentions may belong to an older shape of the other values.
        if "map[" in finding.message and any(self._is_unmentioned(s.path) for s in texts):
            return True
        if Trait.WRONG_TYPE in finding.traits and finding.rule.startswith("render/"):
            numbers = {s.path for s in needed if type(s.value) is int and value_at(defaults, s.path) == ""}
            if (untyped | numbers) & read:
                return True
            # An example may be nested otherwise than its items are read, unless the template lost its `$`.
            inner = [path for path in read if not {"Values", "Release", "Chart"} & {*path}]
            if any(path[: len(s.path) + 1] == (*s.path, EACH) for s in needed for path in inner):
                return True
        lists = (s for s in needed if isinstance(s.value, list) and s.trust < Trust.SWITCH)
        lacks_field = any(path[: len(s.path)] == s.path for s in lists for path in read)
        return Trait.NIL_POINTER in finding.traits and (
            lacks_field or any(s.path[0] in tops if tops else s.path[0] != OUTSIDE for s in begun)
        )

    def is_left_at_default(self, finding: Finding, uses: list[Use], needed: Probe) -> bool:
        """Return whether the fault lies in another option's default, which the user would change too."""
        path, options = finding.path or (), self._solver.options
        defaults = [(use, value_at(options.defaults, use.path)) for use in uses if use.path]
        if finding.rule in LACKS_FIELD:
            empty = (use for use, default in defaults if use.kind is UseKind.DUMPED and default == {})
            fields = {field for use in empty for field in fields_of(use.site)[-1:]} - {"spec", "metadata"}
            return not fields.isdisjoint(path[-3:])
        if finding.rule in (CONFLICT.id, FORBIDDEN.id):
            # The message names the fields that exclude each other.
            named = set(re.findall(r"\w+", finding.message)) - {"type"}
            beside = {s.path[:-1] for s in needed if s.trust is not Trust.LEGAL}
            chosen = {s.path for s in needed if s.trust is Trust.SWITCH and needed - {s}}
            return any(
                (use.path[-1:] == path[-1:] and use.kind in AS_TEXT and options.is_switch(use.path))
                or (use.path[-1] in named and (use.path in chosen or (default and use.path[:-1] in beside)))
                for use, default in defaults
            )
        # A placeholder, such as a path that shows the form, or the name of another release's account.
        is_missing = Trait.MISSING_OBJECT in finding.traits or finding.rule.startswith("rbac/missing")
        is_value = finding.rule.startswith("api/invalid") or finding.rule == BAD_FORMAT.id
        found = faulty_value(finding)
        return (
            is_value
            or (is_missing and finding.severity is Severity.WARNING and all(s.value is True for s in needed))
        ) and any(
            use.kind in AS_TEXT and default and isinstance(default, str) and default == found
            for use, default in defaults
        )

    def is_own_reference(self, finding: Finding, needed: Probe) -> bool:
        """Return whether a failing reference is spelt out by an option that only this object reads."""
        if not (finding.rule.startswith("ref/") and finding.manifest and finding.path):
            return False
        found, kind = faulty_value(finding), finding.manifest.kind.lower()
        return any(
            s.value == found
            and s.trust < Trust.SWITCH
            and (EACH in s.path or kind in "".join(s.path).lower())
            and {use.site.frame.file.label for use in self._solver.options.written(s.path)} == {finding.file}
            for s in needed
        )

    def is_lone_override(self, finding: Finding, needed: Probe) -> bool:
        """Return whether a key is in two options of which neither is common to the chart's objects."""
        sharing = [setting.path for setting in needed if SHARED_KEY in setting.text]
        return has_shared_key(finding) and not any(map(self._solver.options.is_chart_wide, sharing))

    def filled(self, probe: Probe, blanks: list[Fact]) -> Probe:
        builder = ProbeBuilder(self._solver, (), ordered(probe))
        for blank in blanks:
            builder.add(blank)
        return builder.probe

    def _is_no_object(self, setting: Setting) -> bool:
        """Return whether a list or map is written as whole documents, and holds no object."""
        options = self._solver.options
        is_document = options.written(setting.path) and not options.landings(setting.path)
        return bool(is_document) and isinstance(setting.value, list | dict) and "kind" not in setting.text

    def _is_unmentioned(self, path: ValuePath) -> bool:
        return path[-1] not in dig_map(self._solver.options.defaults, *path[:-1])

    def _is_blank(self, path: ValuePath, values: Json) -> bool:
        if not path or self._solver.options.is_switch(path):
            return False
        # A key that its map lacks is the template's own mistake if values.yaml has it elsewhere, or nearly.
        declared = EACH in path or path[-1] in dig_map(values, *path[:-1])
        is_own_input = path[-1] not in self._keys and not closest(path[-1], dig_map(values, *path[:-1]))
        documented = declared or path[-1] in self._commented or is_own_input
        return documented and value_at(values, path) in (None, "", [])


def _is_guess_at(finding: Finding, setting: Setting) -> bool:
    """Return whether the faulty field holds a setting's own list, or its boolean under its own key."""
    found = faulty_value(finding)
    if isinstance(setting.value, bool):
        return found is setting.value and (finding.path or ())[-1:] == setting.path[-1:]
    return isinstance(found, list) and found == setting.value


def _replaces_scalar(setting: Setting, defaults: Json) -> bool:
    """Return whether a setting puts a map where values.yaml has a text or a number."""
    is_map = isinstance(setting.value, dict)
    above = (value_at(defaults, setting.path[:end]) for end in range(1, len(setting.path) + is_map))
    return any(type(default) in (str, int, float) for default in above)


def _is_beside(path: ValuePath, needed: Probe) -> bool:
    """Return whether an option belongs to a feature that a switch among the settings turns on."""
    switches = (setting.path[:-1] for setting in needed if setting.trust is Trust.SWITCH and setting.value)
    return any(feature and path[: len(feature)] == feature for feature in switches)
