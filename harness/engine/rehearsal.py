"""Turns what the real `helm install` and `helm upgrade` do into findings, for `--rehearse`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from harness.engine.failures import render_findings
from harness.helm.program import Helm
from harness.kube.crds import installed_crds
from harness.model import Finding, Manifest, ObjectRef, Release, RenderResult, Severity
from harness.model.render import FailureKind, RenderFailure, StagedChart
from harness.rules.rehearsal import INCOMPLETE, INSTALL_FAILED, PODS_REFUSED, UPGRADE_FAILED
from harness.server.client import Address
from harness.server.helm_errors import read_faults
from harness.server.pods import PodFault
from harness.server.rehearsal import Rehearsal, StepResult, rehearsal

_STOPS_HELM = ("render/", "yaml/", "schema/", "api/", "install/", "upgrade/")
_LACKS_OBJECT = re.compile(r"(?:not found|was found|does not exist yet)$")
_NAME = re.compile(r"""["']([\w.-]+)["']|with name (\S+)""")
_CREATE_OR_DECLARE = (
    "create it earlier in the release or, if your cluster has it, list it under the cluster's `objects`"
)
_CRD_FILE = re.compile(r"failed to install CRD (\S+?):")


def rehearse(
    address: Address, helm: Helm, release: Release, chart: StagedChart, base: StagedChart | None
) -> tuple[list[Finding], list[str]]:
    """Return the findings and notes of an install, and of an upgrade from `base` or else from `chart`.

    What fails in the base as well is no finding, since the change didn't bring it.
    """

    def started(*sides: Release) -> AbstractContextManager[Rehearsal]:
        # Whether the cluster serves a kind that no CRD defines is for the offline rules to say.
        defined = {kind for side in sides for kind in installed_crds(side)}
        manifests = (manifest for side in sides for manifest in side.manifests)
        assumed = {
            (each.api_version, each.kind) for each in manifests if (each.group, each.kind) not in defined
        }
        return rehearsal(address, helm, release.cluster, release.namespace, release.name or "r", assumed)

    with started(release) as fresh:
        installed = fresh.install(*chart)
        upgraded = StepResult() if base or installed.failure else fresh.upgrade(*chart)
    notes = [f"In the rehearsal, {note}." for note in fresh.notes]
    old: list[Finding] = []
    if base and release.previous:
        with started(release.previous, release) as running:
            before = running.install(*base)
            upgraded = StepResult() if before.failure else running.upgrade(*chart)
        old = list(_findings("install", before, replace(release.previous, source=release.source)))
        if before.failure:
            where = release.case.id if release.case else release.name
            notes.append(f"{where}: no upgrade was rehearsed, since the base fails: {old[0].message}")
    seen = set(map(_cause, old))
    findings = []
    for finding in (*_findings("install", installed, release), *_findings("upgrade", upgraded, release)):
        if _cause(finding) not in seen:
            seen.add(_cause(finding))
            findings.append(
                replace(finding, hint=_CREATE_OR_DECLARE)
                if _LACKS_OBJECT.search(finding.message)
                else finding
            )
    return findings, notes


def with_rehearsed_findings(offline: Sequence[Finding], rehearsed: Sequence[Finding]) -> list[Finding]:
    """Return both, with each fault once: an offline finding wins unless it only warns of a real failure."""
    new = [found for found in rehearsed if not any(_repeats(found, said) for said in offline)]
    errors = [found for found in new if found.severity is Severity.ERROR]
    kept = [
        said
        for said in offline
        if said.severity is Severity.ERROR or not any(_is_same_fault(found, said) for found in errors)
    ]
    return kept + new


def _repeats(found: Finding, said: Finding) -> bool:
    is_same_object = _identity(found.object) == _identity(said.object)
    if found.rule == PODS_REFUSED.id:
        return _is_same_fault(found, said) or (is_same_object and said.rule.startswith("runtime/"))
    if said.severity is not Severity.ERROR or found.rule == INCOMPLETE.id:
        return False
    stops_helm_there = said.rule.startswith(_STOPS_HELM) and (is_same_object or found.object is None)
    return stops_helm_there or _is_same_fault(found, said)


def _is_same_fault(found: Finding, said: Finding) -> bool:
    """Tell whether two findings on one object name the same field, or the same other object or key."""
    if not found.object or _identity(found.object) != _identity(said.object):
        return False
    if not said.rule.startswith(("ref/", "runtime/", *_STOPS_HELM)):
        return False
    ours, theirs = ({"".join(name) for name in _NAME.findall(each.message)} for each in (found, said))
    # A chart often gives all its objects one name, which proves something only if that is what is missing.
    own = set() if _LACKS_OBJECT.search(found.message) else {found.object.name}
    return bool(found.path and found.path == said.path) or bool(ours & theirs - own)


def _identity(ref: ObjectRef | None) -> tuple[str, str] | None:
    return (ref.kind, ref.name) if ref else None


def _cause(finding: Finding) -> object:
    """Return what is the same for one fault in any step: its place, and the end of its message."""
    return _identity(finding.object), finding.path, finding.message.rpartition(": ")[2]


def _findings(step: str, result: StepResult, release: Release) -> Iterator[Finding]:
    rule = INSTALL_FAILED if step == "install" else UPGRADE_FAILED
    if result.undecided:
        yield INCOMPLETE.finding(None, None, f"`helm {step}` could not be rehearsed: {result.undecided}")
    elif hook := result.stuck_hook:
        message = (
            f"`helm {step}` waits until its timeout, as the hook {hook.owner} can never start: {hook.message}"
        )
        yield rule.finding(_owner(hook, release), hook.path, message)
    elif result.failure:
        for fault in read_faults(result.failure, release.manifests, release.namespace):
            file, line = (None, None) if fault.manifest else _place(fault.message, release)
            message = f"`helm {step}` fails: {fault.message}"
            yield rule.finding(fault.manifest, fault.path, message, file=file, line=line)
    for refused in result.refused_pods:
        may_exist = release.cluster.name is None and _LACKS_OBJECT.search(refused.message)
        message = f"after `helm {step}`, {refused.owner} gets no new pod: {refused.message}"
        severity = Severity.WARNING if may_exist else None
        yield PODS_REFUSED.finding(_owner(refused, release), refused.path, message, severity=severity)


def _owner(fault: PodFault, release: Release) -> Manifest | None:
    """Return the manifest of a stored object. A name with a random part or a revision differs at its end."""
    stored = fault.owner
    alike = [each for each in release.of_kind(stored.kind) if release.namespace_of(each) == stored.namespace]
    named = [each for each in alike if each.name == stored.name]
    stem = stored.name.rpartition("-")[0]
    similar = [each for each in alike if stem and each.name.rpartition("-")[0] == stem]
    return named[-1] if named else similar[0] if len(similar) == 1 else None


def _place(message: str, release: Release) -> tuple[str | None, int | None]:
    """Return the file and line that a message about no object names, such as a template's `fail`."""
    if release.source and (crd := _CRD_FILE.match(message)) and crd[1] in release.source.files:
        return release.source.label_of(crd[1]), None
    (finding,) = render_findings(
        RenderResult(release.source, failure=RenderFailure(FailureKind.HELM, message))
    )
    return finding.file, finding.line
