"""Defines the rendered release that a test or a Python rule sees."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from harness import model
from harness.model.paths import merged
from harness.model.patterns import matches
from harness.model.results import any_fails
from harness.report.findings import plain_findings
from harness.testing.objects import Container, Object, only

__tracebackhide__ = True


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    """The severity is `error` or `warning`."""
    message: str
    hint: str | None
    object: str | None
    """The object is written as `Kind/name`."""
    path: str | None
    file: str | None
    line: int | None


class ReleaseChecker(Protocol):
    def findings(self, release: model.Release) -> Sequence[model.Finding]: ...

    def snapshot_findings(self, release: model.Release, name: str | None) -> Sequence[model.Finding]: ...


class Release:
    def __init__(self, release: model.Release, checker: ReleaseChecker | None = None) -> None:
        self._release = release
        self._checker = checker
        self.objects = [Object(manifest) for manifest in release.manifests]
        self.name = release.name
        self.namespace = release.namespace
        self.kube_version = (1, release.cluster.minor)
        self.cluster = release.cluster.name
        self.features = release.cluster.features
        self.case = release.case.id if release.case else None
        self.axes = dict(release.case.axes) if release.case else {}
        self.revision = release.case.revision if release.case else 1
        self.notes = release.notes_text or ""
        self.chart = release.source.name if release.source else None

    @cached_property
    def values(self) -> dict[str, Any]:
        """Return the chart's values.yaml, with the case's values on top."""
        source = self._release.source
        return deepcopy(merged(source.values if source else {}, self._release.values))

    def find(self, kind: str, name: str = "*") -> Object:
        """Return the one object of this kind and name, where `*` is any text, or fail the test."""
        described = kind if name == "*" else f"{kind}/{name}"
        return only(self.objects, lambda each: _is(each, kind, name), described, self.case or "the release")

    def find_all(self, kind: str = "*", name: str = "*") -> list[Object]:
        return [each for each in self.objects if _is(each, kind, name)]

    @property
    def containers(self) -> list[Container]:
        return [container for each in self.objects for container in each.containers]

    @property
    def findings(self) -> list[Finding]:
        """Return the findings that remain after the config's `severity`, `ignore` and baseline."""
        return [
            Finding(
                found.rule,
                found.severity.value,
                found.message,
                found.hint,
                str(found.object) if found.object else None,
                model.format_path(found.path) if found.path else None,
                found.file,
                found.line,
            )
            for found in self._findings
        ]

    def assert_no_findings(self, *, fail_on: Literal["error", "warning"] = "warning") -> None:
        """Fail the test if there is a finding. With `fail_on="error"`, warnings pass."""
        if any_fails(self._findings, model.Severity(fail_on)):
            raise AssertionError(f"\n{plain_findings(self._findings)}")

    def assert_matches_snapshot(self, name: str | None = None) -> None:
        """Compare with the test's snapshot, which `--harness-update` writes. `name` allows several."""
        if differences := self._require_checker().snapshot_findings(self._release, name):
            raise AssertionError(f"\n{plain_findings(differences)}")

    @cached_property
    def _findings(self) -> Sequence[model.Finding]:
        return self._require_checker().findings(self._release)

    def _require_checker(self) -> ReleaseChecker:
        if self._checker is None:
            raise TypeError("a rule can't ask for findings or snapshots")
        return self._checker

    def __repr__(self) -> str:
        return f"<Release {self.case}: {len(self.objects)} objects>"


def _is(candidate: Object, kind: str, name: str) -> bool:
    return matches(kind, candidate.kind) and matches(name, candidate.name)
