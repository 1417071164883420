"""Finds what a change to one case will do: new and fixed findings, restarts, images, permissions."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from harness.chart.dependencies import LOCAL, declared_dependencies
from harness.commands.diff.sides import Side
from harness.engine.counterparts import Identity, without_counterparts
from harness.kube.pods import pod_of
from harness.model import Case, Finding, Manifest, Severity, Trait
from harness.model.paths import dig, dig_text, without_indices, without_nulls
from harness.report.diff.model import Topic
from harness.rules.bump import REMOVED_VALUE, VERSION_NOT_RAISED
from harness.rules.render.failures import MISSING_DEPENDENCY
from harness.snapshot.deterministic import PINNED_VERSION
from harness.snapshot.permissions import new_permissions

_DATA_RULES = ("upgrade/removed", "upgrade/renamed", "upgrade/crd-version-dropped")
_ROLLED_OUT = ("Deployment", "StatefulSet", "DaemonSet")


class ObjectVersion(NamedTuple):
    """Holds an object as it is on one side of the diff."""

    masked: Manifest
    real: Manifest


def topic_of(finding: Finding) -> Topic:
    if finding.rule in _DATA_RULES:
        return Topic.DATA
    if finding.rule.startswith("upgrade/"):
        return Topic.REFUSED if finding.severity is Severity.ERROR else Topic.RISK
    return Topic.NEW


def topic_of_verdict(finding: Finding) -> Topic:
    return Topic.NEW if finding.rule in (REMOVED_VALUE.id, VERSION_NOT_RAISED.id) else Topic.VALUES


def is_unfetched(finding: Finding) -> bool:
    return finding.rule == MISSING_DEPENDENCY.id


def uncompared(was: Case, base: Side, *, is_named: bool) -> list[Finding]:
    """Return why the old side has nothing to compare, unless the change may have mended that.

    A download that failed is an error. Another failure of a chart that --from names is a warning.
    """
    if base.real is not None:
        return []
    repositories = (dependency.repository for dependency in declared_dependencies(was.chart.metadata))
    downloads = was.chart.origin or any(each and not each.startswith(LOCAL) for each in repositories)
    if unfetched := [found for found in base.findings if is_unfetched(found) and (downloads or is_named)]:
        return unfetched
    errors = (found for found in base.findings if is_named and found.severity is Severity.ERROR)
    return [replace(found, severity=Severity.WARNING) for found in errors]


def of_old_side(finding: Finding) -> Finding:
    verb = "" if finding.message.startswith("needs ") else "fails: "
    return replace(finding, message=f"the old side {verb}{finding.message}")


def findings_not_in(findings: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    """Return the findings with no counterpart in `known`, even where lines moved or names changed."""
    identities: tuple[Identity, ...] = (
        lambda found: (found.rule, found.severity, found.object, found.path, found.message),
        lambda found: (found.rule, found.severity, _place(found), _wording(found)),
    )
    return without_counterparts(findings, known, identities)


def new_findings(findings: Sequence[Finding], known: Sequence[Finding], *, has_base: bool) -> list[Finding]:
    """Return the findings that the change introduces. Upgrade findings always count as new."""
    later = [found for found in findings if _is_of_later_upgrades(found)]
    new = findings_not_in(
        [found for found in findings if found not in later],
        [found for found in known if not _is_of_later_upgrades(found)],
    )
    for found in findings_not_in(later, known):
        message = f"{found.message} (not in this upgrade, but in the next)"
        is_error = has_base and found.severity is Severity.ERROR
        new.append(replace(found, severity=Severity.WARNING, message=message) if is_error else found)
    return new


def fixed_findings(findings: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    """Return the base's findings that are gone."""
    still = {(found.rule, _place(found)) for found in findings}
    gone = findings_not_in(known, findings)
    return [old for old in gone if not (_is_of_later_upgrades(old) and (old.rule, _place(old)) in still)]


def _is_of_later_upgrades(finding: Finding) -> bool:
    return Trait.SELF_UPGRADE in finding.traits and finding.rule.startswith("upgrade/")


def _place(finding: Finding) -> Hashable:
    kind = finding.object and finding.object.kind
    return kind or PurePosixPath(finding.file or "").name, without_indices(finding.path or ())


def _wording(finding: Finding) -> str:
    message = finding.message.replace(finding.object.name, "") if finding.object else finding.message
    return "".join(letter for letter in message if not letter.isdigit())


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
