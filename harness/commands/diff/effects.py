"""Finds what a change to one case will do: new and fixed findings, restarts, images, permissions."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from harness.kube.pods import pod_of
from harness.model import Finding, Manifest, Severity
from harness.model.paths import dig, dig_text, without_indices, without_nulls
from harness.report.diff.model import Topic
from harness.snapshot.deterministic import PINNED_VERSION
from harness.snapshot.permissions import new_permissions

_DATA_RULES = ("upgrade/removed", "upgrade/renamed", "upgrade/crd-version-dropped")
_ROLLED_OUT = ("Deployment", "StatefulSet", "DaemonSet")


class ObjectVersion(NamedTuple):
    """An object on one side."""

    masked: Manifest
    real: Manifest


def topic_of(finding: Finding) -> Topic:
    if finding.rule in _DATA_RULES:
        return Topic.DATA
    if finding.rule.startswith("upgrade/"):
        return Topic.REFUSED if finding.severity is Severity.ERROR else Topic.RISK
    return Topic.NEW


def findings_not_in(findings: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    """Return the findings with no counterpart in `known`, even where lines moved or names changed."""
    identities: tuple[Callable[[Finding], Hashable], ...] = (
        lambda found: (found.rule, found.severity, found.object, found.path, found.message),
        lambda found: (found.rule, found.severity, _place(found), _wording(found)),
    )
    left, spare = list(findings), list(known)
    for identity in identities:
        left, spare = _without(left, spare, identity), _without(spare, left, identity)
    return left


def _place(finding: Finding) -> Hashable:
    kind = finding.object and finding.object.kind
    return kind or PurePosixPath(finding.file or "").name, without_indices(finding.path or ())


def _wording(finding: Finding) -> str:
    message = finding.message.replace(finding.object.name, "") if finding.object else finding.message
    return "".join(letter for letter in message if not letter.isdigit())


def _without(
    findings: list[Finding], others: list[Finding], identity: Callable[[Finding], Hashable]
) -> list[Finding]:
    counts = Counter(map(identity, others))
    kept = []
    for finding in findings:
        counts[identity(finding)] -= 1
        if counts[identity(finding)] < 0:
            kept.append(finding)
    return kept


def object_effects(
    old: ObjectVersion | None, new: ObjectVersion, *, bumped: bool
) -> Iterator[tuple[Topic, str]]:
    """Yield the effects of one object's change. `bumped` says that the chart's version changed."""
    yield from ((Topic.PERMISSIONS, text) for text in new_permissions(old and old.masked, new.masked))
    if old is None:
        return
    before = _images(old)
    for name, image in _images(new).items():
        if name not in before:
            yield Topic.IMAGE, f"adds {image}"
        elif before[name] != image:
            repository, _, tag = image.rpartition(":")
            same = repository and before[name].rpartition(":")[0] == repository
            yield Topic.IMAGE, f"{before[name]} → {tag if same else image}"
    if new.real.kind in _ROLLED_OUT and dig(new.real.body, "spec", "updateStrategy", "type") != "OnDelete":
        if old.masked.name != new.masked.name:
            yield Topic.RESTART, f"replaces {old.masked.ref}"
        elif _template(old.masked) != _template(new.masked):
            yield Topic.RESTART, "the pod template changes"
        elif bumped and _template(old.real) != _template(new.real):
            yield Topic.RESTART, "only the chart's version or a masked value changes the pod template"


def _template(workload: Manifest) -> object:
    return without_nulls(dig(workload.body, "spec", "template"))


def _images(version: ObjectVersion) -> dict[str, str]:
    pod = pod_of(version.masked)
    images = {}
    for path, container in pod.containers if pod else ():
        image = dig_text(container, "image")
        images[dig_text(container, "name")] = (
            dig_text(version.real.body, *path, "image") if PINNED_VERSION in image else image
        )
    return images
