"""Checks that the label selectors of the commands in NOTES.txt match something."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from harness.kube.selectors import LabelRequirement, Selector, label_text
from harness.model import Finding, Manifest, Release, Severity
from harness.rules.index.inventory import Inventory
from harness.rules.index.workloads import Workloads, without_controller_labels
from harness.rules.rule import Rule, check

NOTES_SELECTOR = Rule(
    "ref/notes-selector",
    Severity.WARNING,
    "A `kubectl` command in NOTES.txt selects by labels that none of the release's pods, Services or "
    "workloads has, or looks in another namespace.",
    "use the chart's selector labels and namespace in the command",
    '# the pods have app.kubernetes.io/name\nkubectl get pods -l "app=web"',
)

_NOTES = "templates/NOTES.txt"
_COMMAND = re.compile(r"\b(?:kubectl|oc) (?:(?!kubectl )[^\n|;])*")
_SELECTOR = re.compile(r"""\s(?:-l[ =]?|--selector[ =]) *(?:"([^"]*)"|'([^']*)'|([^\s)`'"]+))""")
_NAMESPACE = re.compile(r"""\s(?:-n|--namespace)[ =]+["']?([a-z0-9-]+)(?![^\s"')`])""")
_REQUIREMENT = re.compile(r"\s*([\w./-]+) *(?:(==?|!=) *([\w.-]*))?\s*", re.ASCII)
_KINDS = {
    name: kind
    for kind, names in {
        "Pod": "pod pods po logs",
        "Service": "service services svc",
        "Deployment": "deployment deployments deploy",
        "StatefulSet": "statefulset statefulsets sts",
        "DaemonSet": "daemonset daemonsets ds",
    }.items()
    for name in names.split()
}


class _Target(NamedTuple):
    owner: Manifest
    labels: Mapping[str, Any]


@check(NOTES_SELECTOR)
def notes_selectors(release: Release) -> Iterator[Finding]:
    # An operator may create the pods that the notes speak of.
    if not release.notes_text or not release.source or release.derived(Inventory).operator_crs:
        return
    for command in dict.fromkeys(_COMMAND.findall(release.notes_text.replace("\\\n", " "))):
        if (flag := _SELECTOR.search(command)) and (fault := _fault(command, flag, release)):
            line = _line_of(flag, release.source.text(_NOTES))
            file = release.source.label_of(_NOTES)
            yield NOTES_SELECTOR.finding(None, None, f"a command in NOTES.txt {fault}", file=file, line=line)


def _fault(command: str, flag: re.Match[str], release: Release) -> str | None:
    words = _NAMESPACE.sub("", command).split()
    kind = next((_KINDS[word] for word in words if word in _KINDS), None)
    selector = _parse(flag[1] or flag[2] or flag[3] or "")
    if kind is None or selector is None:
        return None
    if kind == "Pod":
        targets = [_Target(pod.owner, pod.labels) for pod in release.derived(Workloads).pods]
    else:
        targets = [_Target(manifest, manifest.labels) for manifest in release.of_kind(kind)]
    what = "pod" if kind == "Pod" else kind
    if homes := {release.namespace_of(each.owner) for each in targets if selector.matches(each.labels)}:
        named = _NAMESPACE.search(command)
        if named and named[1] not in homes:
            return f"looks for {what}s in namespace {named[1]!r}, but those that match are in {min(homes)!r}"
        return None
    # A selector that shares no value with the release is meant for something else, such as a controller.
    values = {value for requirement in selector.requirements for value in requirement.values}
    own = {label_text(value) for each in targets for value in each.labels.values()}
    if not targets or values.isdisjoint({*own, release.name}):
        return None
    nearest = min(targets, key=lambda each: len(selector.unmet(each.labels)))
    lacking = Selector(tuple(selector.unmet(nearest.labels)))
    whose = f"those of {nearest.owner.ref} lack" if kind == "Pod" else f"{nearest.owner.ref} lacks"
    labels = "all of these" if lacking == selector and lacking.requirements[1:] else lacking
    return f"selects {selector}, which matches no {what}: {whose} {labels}"


def _parse(text: str) -> Selector | None:
    """Read a selector of equalities, or return None if it holds anything else, such as a placeholder."""
    requirements = []
    for part in text.split(","):
        if not (match := _REQUIREMENT.fullmatch(part)):
            return None
        key, sign, value = match.groups()
        operator = "Exists" if not sign else "NotIn" if sign == "!=" else "In"
        requirements.append(LabelRequirement(key, operator, (value,) if sign else ()))
    return without_controller_labels(Selector(tuple(requirements)))


def _line_of(flag: re.Match[str], template: str) -> int | None:
    """Return the only line of the template whose selector flag can have written this one."""
    found = []
    for number, line in enumerate(template.split("\n"), 1):
        if written := _SELECTOR.search(re.sub(r"\{\{.*?\}\}", "\0", line)):
            pattern = ".*".join(map(re.escape, written[0].split("\0")))
            found += [number] * bool(re.fullmatch(pattern, flag[0]))
    return found[0] if len(found) == 1 else None
