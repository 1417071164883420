"""Turns the faults of an exploration into findings with a line, values and a command."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from harness.commands.explore.blame import has_shared_key
from harness.commands.explore.effects import idle_probes
from harness.commands.explore.exploration import Exploration
from harness.commands.explore.faults import FoundFault, fault_key
from harness.commands.explore.omissions import LACKS_FIELD
from harness.commands.explore.runner import try_case
from harness.commands.explore.saving import as_yaml
from harness.commands.explore.settings import LONGEST_RELEASE_NAME, SHARED_KEY, Probe, Trust
from harness.commands.explore.typical import GENERATED_WORD
from harness.engine.options import reproduce_command
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.model import Case, Finding, Severity, format_path
from harness.model.values import SetArgument, Values
from harness.plan.selection import Selection
from harness.rules.api.ids import UNDECLARED_VOLUME
from harness.rules.api.versions import NOT_SERVED
from harness.rules.lint.duplicate_keys import DUPLICATE_KEY
from harness.rules.lint.run import INEFFECTIVE_VALUE
from harness.rules.lint.siblings import MISSED_SIBLING
from harness.rules.rbac.resources import REMOVED
from harness.rules.render.failures import EMPTY, INVALID_YAML, TEMPLATE_ERROR
from harness.rules.schema.fields import UNKNOWN_FIELD, WRONG_TYPE

_MAX_NAMED = 12
_MISPLACED = (UNKNOWN_FIELD.id, DUPLICATE_KEY.id, UNDECLARED_VOLUME.id, *LACKS_FIELD)
_LONG_TEXT = re.compile(r'"[^" ]{24,}"')


def findings_of(session: Session, exploration: Exploration) -> list[tuple[Finding, Probe]]:
    """Return each distinct fault once, with the probe that shows it."""
    search = exploration.search
    faults = search.faults.found()
    if search.obstacle and search.obstacle.blocker and not faults:
        faults = [FoundFault(search.obstacle.blocker, frozenset())]
    if any(outcome.objects for outcome in exploration.runner.outcomes.values()):
        faults = [fault for fault in faults if fault.finding.rule != EMPTY.id]
    by_probe: dict[Probe, list[FoundFault]] = {}
    for fault in sorted(faults, key=lambda f: (not f.shrunk, f.finding.severity, len(f.probe))):
        by_probe.setdefault(fault.probe, []).append(fault)
    by_cause: dict[object, list[tuple[Finding, Probe]]] = {}
    causes: dict[object, object] = {}
    for probe, its_faults in by_probe.items():
        found = _of_faults(session, exploration, its_faults)
        for finding in sorted(found, key=lambda f: (f.severity, f.rule in LACKS_FIELD)):
            marks = list(_marks(finding, probe - search.faults.base))
            cause = next((causes[mark] for mark in marks if mark in causes), marks[0])
            causes |= dict.fromkeys(marks, cause)
            by_cause.setdefault(cause, []).append((finding, probe))
    for probe, use in idle_probes(exploration.planner, exploration.runner.outcomes):
        if not try_case(session, exploration.case_for(probe)).idle:
            continue  # Here it only waits for another value.
        for finding in _reported(session, exploration, probe, Step.RULES | Step.EFFECTS, _is_ineffective):
            # The value is in no file, so the tag that fails to use it is the place to look.
            placed = replace(finding, file=use.frame.file.label, line=use.tag.line)
            # Named templates that nothing calls are one cause, whichever values they read.
            reason = placed.message.partition(": ")[2] if use.guard is False else placed.line
            by_cause.setdefault((placed.rule, placed.file, reason), []).append((placed, probe))
    return [
        (replace(first, details="\n".join(filter(None, [_elsewhere(first, others), first.details]))), probe)
        for (first, probe), *others in by_cause.values()
    ]


def _marks(finding: Finding, needed: Probe) -> Iterator[object]:
    """Yield keys that identify a finding's cause, such as its line. Findings that share one are merged."""
    yield (finding.rule, finding.file, finding.line) if finding.line else fault_key(finding)
    if finding.rule.startswith("api/") and (text := _LONG_TEXT.search(finding.message)):
        yield finding.rule, finding.message[text.start() :]
    if finding.object and (finding.severity is Severity.WARNING or not needed):
        yield finding.rule, finding.message
    if not needed:
        return
    if any(setting.value == LONGEST_RELEASE_NAME for setting in needed):
        yield LONGEST_RELEASE_NAME
    if has_shared_key(finding):
        yield SHARED_KEY
    if finding.line:
        yield finding.file, finding.line, frozenset(setting.path for setting in needed)
    yield finding.rule, finding.object or finding.file, needed
    yield finding.rule, finding.file, needed
    # A misspelt or misplaced field is unknown, and the right one is missing or written twice.
    if finding.rule in _MISPLACED or finding.rule.endswith("/list-key"):
        yield UNKNOWN_FIELD.id, finding.object, needed
    # One slip is often copied from line to line.
    if finding.rule == TEMPLATE_ERROR.id:
        yield finding.file, finding.message.rpartition(" at <")[2]
    if finding.rule == WRONG_TYPE.id and finding.path:
        yield finding.file, finding.path[:-1], finding.message
    # A switch for a kind that is gone brings its objects and the roles that grant it.
    if finding.rule in (NOT_SERVED.id, REMOVED.id):
        yield NOT_SERVED.id, needed
    for setting in needed:
        # A list that is indented wrongly breaks beside each of its neighbours.
        if finding.rule == INVALID_YAML.id and isinstance(setting.value, list):
            yield finding.rule, finding.file, setting.path
        if finding.rule == MISSED_SIBLING.id and finding.message.startswith(f"{format_path(setting.path)} "):
            yield finding.rule, setting.path, finding.path
        # An awkward value fails alike wherever the chart writes it.
        if setting.trust is Trust.LEGAL and not finding.rule.startswith(("ref/", "rbac/")):
            yield None if "{{" in setting.text else finding.rule, setting
            yield finding.rule, finding.file, GENERATED_WORD.sub("", setting.text)


def _is_ineffective(finding: Finding) -> bool:
    return finding.rule == INEFFECTIVE_VALUE.id


def _of_faults(session: Session, exploration: Exploration, faults: list[FoundFault]) -> Iterator[Finding]:
    keys = {fault_key(fault.finding) for fault in faults}
    probe, shrunk = faults[0].probe, faults[0].shrunk
    steps = Step.RULES | Step.UPGRADE
    return _reported(session, exploration, probe, steps, lambda found: fault_key(found) in keys, shrunk)


def _reported(
    session: Session,
    exploration: Exploration,
    probe: Probe,
    steps: Step,
    is_wanted: Callable[[Finding], bool],
    shrunk: bool = True,
) -> Iterator[Finding]:
    """Run a probe as `check` would, and yield the wanted findings with their lines, values and command."""
    case = exploration.case_for(probe)
    # The search rendered a copy that measures coverage; the user's command will render the chart itself.
    run = session.runner.run_case(case, steps)
    shown = tuple(f for f in run.result.findings if is_wanted(f) or run.rendered.failure)
    values = exploration.values_of(probe)
    selection = _selection(session, exploration, case, json.dumps(values, separators=(",", ":")))
    result = session.runner.locate(case, run._replace(result=replace(run.result, findings=shown)), selection)
    for finding in result.findings:
        details = [finding.details, _when(exploration, FoundFault(finding, probe, shrunk))]
        yield replace(
            finding,
            values=values,
            details="\n".join(filter(None, details)),
            # Values of ours are no secret, even where they land in a Secret.
            reproduce=finding.reproduce
            if session.plan.selection.values
            else reproduce_command(case, selection, session.options),
        )


def _elsewhere(first: Finding, others: list[tuple[Finding, Probe]]) -> str | None:
    def place(finding: Finding) -> str:
        same_line = (finding.file, finding.line) == (first.file, first.line)
        line = f":{finding.line}" if finding.line else ""
        return str(finding.object or "") if same_line else f"{finding.file}{line}"

    names = [name for name in dict.fromkeys(place(f) for f, _ in others) if name not in ("", place(first))]
    more = [f"and {len(names) - _MAX_NAMED} more"] if len(names) > _MAX_NAMED else []
    return "\n  ".join(["also in:", *names[:_MAX_NAMED], *more]) if names else None


def _when(exploration: Exploration, fault: FoundFault) -> str:
    if not fault.probe:
        return "the defaults already have this"
    if fault.probe == exploration.search.faults.base:
        return "the defaults already have this, given the values that the chart needs to render"
    entry = exploration.entry_for(fault.probe)
    heading = "new with:" if fault.shrunk else "new with (the search stopped before it had shrunk this):"
    lines = [f"{key}: {json.dumps(value)}" for key, value in entry.items() if key != "set"]
    if values := exploration.values_of(fault.probe):
        lines += as_yaml(values).split("\n")
    return "\n  ".join([heading, *lines])


def _selection(session: Session, exploration: Exploration, case: Case, values: str) -> Selection:
    start, selection = exploration.subject.start, session.plan.selection
    return replace(
        selection,
        values=selection.values + Values(arguments=(SetArgument("--set-json", values),)),
        api_versions=(*selection.api_versions, *case.cluster.api_versions[len(start.cluster.api_versions) :]),
        release_name=selection.release_name if case.release_name == start.release_name else case.release_name,
        namespace=selection.namespace if case.namespace == start.namespace else case.namespace,
    )
