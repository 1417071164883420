"""`validate`: checks manifests that were rendered elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.engine.annotations import apply_annotations
from harness.engine.redaction import redact_result
from harness.engine.rules import run_rules, with_counts
from harness.engine.session import Session
from harness.engine.suppressions import Suppressions
from harness.kube.manifests import Parsed, output_line, parse_manifests
from harness.model import Cluster, Finding, HarnessError, KubeVersion, Manifest, Release
from harness.model.cluster import NEWEST_MINOR
from harness.model.results import CaseResult, Report
from harness.plan.manifest_files import read_crds, read_manifests, read_valid_manifests
from harness.plan.planner import Plan
from harness.plan.settings import read_settings
from harness.report.grouping import merge_findings

_TASKS_A_JOB = 4


class Input(NamedTuple):
    """One argument of `validate`, whose objects count as one release."""

    argument: str
    text: str | None = None
    """What standard input held; otherwise the argument is a path."""


class _Task(NamedTuple):
    inputs: Sequence[Input]
    clusters: list[Cluster]
    previous: tuple[Manifest, ...] | None


def validate(
    session: Session, inputs: Sequence[Input], crds: Sequence[Path], previous: Path | None
) -> Report:
    suppressions = Suppressions(session.plan, session.rules)
    clusters = _clusters(session.plan, tuple(crd for path in crds for crd in read_crds(path)))
    before = read_valid_manifests([previous]) if previous else None
    if previous and not before:
        raise HarnessError("holds no object, so there is nothing to upgrade from", previous)
    size = -(-len(inputs) // (session.options.jobs * _TASKS_A_JOB))
    tasks = [_Task(inputs[start : start + size], clusters, before) for start in range(0, len(inputs), size)]
    session.prepare(cluster.minor for cluster in clusters)
    with session.workers() as workers:
        results = [
            suppressions.apply(result) for part in workers.map(_validate_some, tasks) for result in part
        ]
    notes = tuple(dict.fromkeys(note for result in results for note in result.notes))
    return Report(tuple(results), merge_findings(results), fail_on=session.options.fail_on, notes=notes)


def _clusters(plan: Plan, crds: tuple[Manifest, ...]) -> list[Cluster]:
    selection, config = plan.selection, plan.config
    newest = KubeVersion(NEWEST_MINOR)
    versions = selection.kube_versions or read_settings(config, config.folder, ()).versions or [newest]
    cluster = plan.clusters[selection.cluster] if selection.cluster else Cluster(newest)
    cluster = replace(
        cluster, crds=cluster.crds + crds, api_versions=cluster.api_versions + selection.api_versions
    )
    return [replace(cluster, version=version) for version in sorted({v.minor: v for v in versions}.values())]


def _validate_some(session: Session, task: _Task) -> list[CaseResult]:
    results = []
    for argument, text in task.inputs:
        parsed = read_manifests(Path(argument)) if text is None else parse_manifests(text, "<stdin>")
        results += [_validate(session, argument, parsed, cluster, task.previous) for cluster in task.clusters]
    return results


def _validate(
    session: Session, argument: str, parsed: Parsed, cluster: Cluster, before: tuple[Manifest, ...] | None
) -> CaseResult:
    namespace = session.plan.selection.namespace or "default"
    previous = Release(before, cluster, namespace=namespace) if before else None
    release = Release(parsed.manifests, cluster, None, namespace, parsed.unreadable, previous)
    found = tuple(run_rules(release, session.rules.checks, session.servers))
    result = CaseResult(f"{argument}[{cluster.version}]", argument, cluster.version, findings=found)
    result = apply_annotations(
        with_counts(result, release, has_server=bool(session.servers)), release.manifests
    )
    findings = [_located(finding) for finding in result.findings]
    if not parsed.manifests and not parsed.unreadable:
        raise HarnessError("holds no object", argument if argument != "-" else "<stdin>")
    return redact_result(replace(result, findings=tuple(findings)), release)


def _located(finding: Finding) -> Finding:
    manifest = finding.manifest
    line = (
        finding.line
        or finding.output_line
        or (output_line(manifest, finding.path or ()) if manifest else None)
    )
    return replace(finding, line=line)
