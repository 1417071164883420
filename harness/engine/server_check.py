"""Turns the real API server's refusals into findings, for `--server`."""

from collections.abc import Iterator, Sequence

from harness.kube.crds import installed_crds
from harness.lifecycle import outcome_of
from harness.model import Finding, Manifest, Release, Severity
from harness.rules.api.server import SERVER_CREATE, SERVER_SCHEMA, SERVER_UPDATE
from harness.rules.rule import Rule
from harness.rules.schema.admissions import ONLY_WHEN_NEW
from harness.rules.schema.custom import UNCHECKED
from harness.rules.schema.fields import DROPPED
from harness.server.fields import field_path
from harness.server.judge import Judge
from harness.server.pool import ServerPool
from harness.server.verdict import (
    NOT_SERVED,
    UNDECODABLE,
    UNKNOWN_FIELD,
    Cause,
    Verdict,
    without_quoted_objects,
)
from harness.system.memoize import memoize

_REFUSALS = ("yaml/", "schema/", "api/", "install/", "upgrade/")


def with_server_findings(
    servers: ServerPool, release: Release, offline: Sequence[Finding], *, apply: bool = False
) -> list[Finding]:
    """Return the offline findings, which must still have their manifests, and what the server adds."""
    judge = servers.judge(release.cluster.minor)
    previous = {new: old for old, new in outcome_of(release).changes} if release.previous else {}
    found = [
        finding
        for finding in offline
        if not (finding.rule == UNCHECKED.id and finding.manifest and _crd_of(finding.manifest, release))
    ]
    for manifest in release.manifests:
        if refusals := list(_refusals(judge, release, manifest, previous.get(manifest), apply)):
            said = [finding for finding in offline if finding.manifest is manifest]
            found += _not_yet_said(refusals, said)
    return found


def beyond_the_server(unchecked: list[Manifest], release: Release) -> list[Manifest]:
    return [manifest for manifest in unchecked if not _crd_of(manifest, release)]


def _crd_of(manifest: Manifest, release: Release) -> Manifest | None:
    """Return the object's CRD, but not one that another chart ships: the cluster's may differ."""
    return installed_crds(release).get((manifest.group, manifest.kind))


def _refusals(
    judge: Judge, release: Release, manifest: Manifest, old: Manifest | None, apply: bool
) -> Iterator[Finding]:
    crd = _crd_of(manifest, release)
    crds = [crd.body] if crd else []

    is_repeatable = manifest.text and not crd
    created = (
        _created(judge, manifest, release.namespace, apply)
        if is_repeatable
        else judge.create(manifest.body, crds, release.namespace, apply=apply)
    )
    # The offline rules know which kinds the cluster serves: ours has only the default ones.
    causes = [
        cause for cause in created.causes if cause.reason != NOT_SERVED and not cause.depends_on_cluster
    ]
    updated = old and judge.update(old.body, manifest.body, crds, release.namespace, apply=apply)
    if updated and updated.accepted:
        return
    for cause in causes:
        rule = SERVER_SCHEMA if cause.reason in (UNKNOWN_FIELD, UNDECODABLE) else SERVER_CREATE
        yield _finding(rule, manifest, cause)
    for cause in updated.causes if updated and not causes else ():
        if not cause.depends_on_cluster:
            yield _finding(SERVER_UPDATE, manifest, cause)


@memoize(
    8 * 2**20,
    key=lambda judge, manifest, *rest: (judge, manifest.text, manifest.prefix, *rest),
    size=lambda judge, manifest, *rest: len(manifest.text),
)
def _created(judge: Judge, manifest: Manifest, namespace: str, apply: bool) -> Verdict:
    return judge.create(manifest.body, [], namespace, apply=apply)._replace(stored=None)


def _finding(rule: Rule, manifest: Manifest, cause: Cause) -> Finding:
    message = without_quoted_objects(cause.message)
    return rule.finding(
        manifest, field_path(manifest.body, cause.field) or None, f"the API server says: {message}"
    )


def _not_yet_said(refusals: list[Finding], said: list[Finding]) -> list[Finding]:
    errors = [f for f in said if f.severity is Severity.ERROR and f.rule.startswith(_REFUSALS)]
    # An old object that today's CRD refuses can't be stored here, so the server was asked about a new one.
    excused = [finding for finding in said if ONLY_WHEN_NEW in finding.message or DROPPED in finding.message]
    # An error that the server places elsewhere could be any of its causes.
    if any(not any(_overlap(error, refusal) for refusal in refusals) for error in errors):
        return []
    # upgrade/immutable warns where the outcome depends on the cluster's state, which our server lacks.
    doubts = [finding for finding in said if finding.rule == "upgrade/immutable"]
    return [
        refusal
        for refusal in refusals
        if not any(_overlap(refusal, error) for error in errors + excused)
        and not (doubts and refusal.rule == SERVER_UPDATE.id)
    ]


def _overlap(one: Finding, other: Finding) -> bool:
    return all(a == b for a, b in zip(one.path or (), other.path or (), strict=False))
