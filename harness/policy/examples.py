"""Runs the passing and failing examples that policies carry."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.model import Cluster, Json, KubeVersion, Manifest, Release, Severity
from harness.model.cluster import NEWEST_MINOR
from harness.policy.loading import read_policies
from harness.policy.policy import NOT_EVALUATED, Policy

_METADATA = {"name": "example"}


class ExampleResult(NamedTuple):
    rule: str
    name: str
    """The name is the example's place, such as `fail[0]`."""
    file: str
    line: int
    problem: str | None
    """This is None if the policy did what the example says."""


def run_examples(folders: Sequence[Path], packs: Sequence[str]) -> list[ExampleResult]:
    """Run the examples of the policies that `load_policies` loads. A policy with no example fails."""
    return [result for policy in read_policies(folders, packs, quick=False) for result in _results(policy)]


def _results(policy: Policy) -> Iterator[ExampleResult]:
    source, examples = policy.source, policy.requirement.entry.get("examples", {})
    if not any(examples.values()):
        yield ExampleResult(policy.rule.id, "examples", source.file, source.line(policy.index), "it has none")
    for outcome, listed in examples.items():
        for index, example in enumerate(listed):
            path = policy.index, "examples", outcome, index
            try:
                version = KubeVersion.parse(example.get("kube-version", f"1.{NEWEST_MINOR}"))
            except ValueError as error:
                raise source.error(str(error), *path, "kube-version") from None
            problem = _problem(policy, outcome, example_release(example, version))
            yield ExampleResult(
                policy.rule.id, f"{outcome}[{index}]", source.file, source.line(*path), problem
            )


def _problem(policy: Policy, outcome: str, release: Release) -> str | None:
    findings = list(policy.run(release))
    for finding in findings:
        if finding.rule == NOT_EVALUATED.id or outcome == "pass":
            return f"expected to {outcome}, but: {finding.message}"
        if outcome == "warn" and finding.severity is Severity.ERROR:
            return f"expected a warning, but this is an error: {finding.message}"
    if outcome == "pass":
        return None
    if not findings:
        selected = policy.requirement.match.select(release)
        return f"expected to {outcome}, but {'it passes' if selected else 'the policy selects nothing in it'}"
    if outcome == "fail" and all(finding.severity is not policy.rule.severity for finding in findings):
        return f"expected an error, but this is a warning: {findings[0].message}"
    return None


def example_release(example: Json, version: KubeVersion) -> Release:
    features = example.get("features")
    return Release(
        tuple(map(Manifest, _bodies(example))),
        Cluster(version, None if features is None else "example", tuple(features or ())),
        previous=example_release(example["previous"], version) if "previous" in example else None,
        values=example.get("values", {}),
    )


def _bodies(example: Json) -> Iterator[Json]:
    yield from example.get("objects", ())
    if "container" in example or "pod" in example:
        pod = example.get("pod", {})
        containers = [{"name": "example", **example["container"]}] if "container" in example else []
        spec = {"containers": containers, **pod.get("spec", {})}
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": _METADATA | pod.get("metadata", {}),
            "spec": spec,
        }
    if "config" in example:
        data = {"config.yaml": json.dumps(example["config"])}
        yield {"apiVersion": "v1", "kind": "ConfigMap", "metadata": _METADATA, "data": data}
