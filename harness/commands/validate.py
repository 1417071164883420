"""Implements `validate`, which checks manifests that were rendered elsewhere."""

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
from harness.plan.manifest_files import read_valid_manifests
from harness.plan.planner import Plan
from harness.plan.settings import read_settings
from harness.plan.tool_files import read_applied_manifests, without_tool_objects
from harness.report.grouping import merge_findings
from harness.report.wording import listed

_TASKS_A_JOB = 4
_MAX_LISTED = 10


class Input(NamedTuple):
    """Holds one argument of `validate`, whose objects count as one release."""

    argument: str
    text: str | None = None
    """This is the text of standard input, or None if the argument is a path."""


class _Task(NamedTuple):
    inputs: Sequence[Input]
    clusters: list[Cluster]
    previous: tuple[Manifest, ...] | None


def validate(session: Session, inputs: Sequence[Input], previous: Path | None) -> Report:
    suppressions = Suppressions(session.plan, session.rules)
    clusters = _clusters(session.plan)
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


def _clusters(plan: Plan) -> list[Cluster]:
    selection, config = plan.selection, plan.config
    newest = KubeVersion(NEWEST_MINOR)
    versions = selection.kube_versions or read_settings(config, config.folder, ()).versions or [newest]
    cluster = plan.clusters[selection.cluster or ""]
    cluster = replace(cluster, api_versions=cluster.api_versions + selection.api_versions)
    return [replace(cluster, version=version) for version in sorted({v.minor: v for v in versions}.values())]


def _validate_some(session: Session, task: _Task) -> list[CaseResult]:
    results = []
    for argument, text in task.inputs:
        if text is None:
            parsed, passed = read_applied_manifests(Path(argument))
        else:
            parsed, passed = without_tool_objects(parse_manifests(text, "<stdin>"))
        if not (parsed.manifests or parsed.unreadable or passed):
            raise HarnessError("holds no object", argument if text is None else "<stdin>")
        notes = [f"Passed over, as no cluster gets them: {listed(passed, _MAX_LISTED)}."] if passed else []
        for cluster in task.clusters:
            result = _validate(session, argument, parsed, cluster, task.previous)
            results.append(replace(result, notes=(*notes, *result.notes)))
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
    return redact_result(replace(result, findings=tuple(findings)), release)


def _located(finding: Finding) -> Finding:
    manifest = finding.manifest
    line = (
        finding.line
        or finding.output_line
        or (output_line(manifest, finding.path or ()) if manifest else None)
    )
    return replace(finding, line=line)
