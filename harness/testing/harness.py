"""Defines Harness, the object behind the `helm_harness` fixture."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypedDict, TypeVar, Unpack

import pytest

from harness import model
from harness.chart.set_values import parse_key
from harness.engine.session import Session
from harness.engine.snapshots.single import SingleSnapshots
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model.values import Override
from harness.plan.settings import CaseSettings
from harness.plan.single import single_case
from harness.report.findings import plain_findings
from harness.report.terminal import printable_lines
from harness.snapshot.redaction import redactor
from harness.testing.release import Release

__tracebackhide__ = True

P = ParamSpec("P")
T = TypeVar("T")


def _failing_the_test(function: Callable[P, T]) -> Callable[P, T]:
    """Turn a HarnessError into one message at the test's own line, with none of our frames."""

    @wraps(function)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*arguments, **keywords)
        except model.HarnessError as error:
            message = printable_lines(str(error))
        raise AssertionError(message)

    return guarded


class Settings(TypedDict, total=False):
    """Lists the keyword arguments of `render` and `assert_render_fails`."""

    values: Mapping[str, Any]
    set: Mapping[str, Any]
    values_files: Sequence[str | PathLike[str]]
    kube_version: str
    cluster: str
    api_versions: Sequence[str]
    release_name: str
    namespace: str
    upgrade_from: Release


class Harness:
    """Renders charts. A chart's path is relative to harness.yaml, or else to pytest's root folder."""

    def __init__(self, session: Session, suppressions: Suppressions, snapshots: SingleSnapshots) -> None:
        self._session = session
        self._checker = _Checker(session, suppressions, snapshots)

    @_failing_the_test
    def render(self, chart: str | PathLike[str], **settings: Unpack[Settings]) -> Release:
        """Render a chart. `values_files` (relative to it) apply first, then `values`, then dotted `set`."""
        return self._release(self._case(chart, settings))

    @_failing_the_test
    def assert_render_fails(
        self, chart: str | PathLike[str], message: str, **settings: Unpack[Settings]
    ) -> None:
        """Fail unless Helm refuses these settings with a message that holds `message`."""
        rendered, release, _, _ = self._session.runner.run_case(self._case(chart, settings), Step.NONE)
        if not rendered.failed_with(message):
            outcome = f"it failed with: {rendered.failure}" if rendered.failure else "it succeeded"
            raise AssertionError(f"the render must fail with {message!r}, but {redactor(release)(outcome)}")

    @_failing_the_test
    def _release(self, case: model.Case) -> Release:
        run = self._session.runner.run_case(case, Step.NONE)
        if run.result.skipped:
            pytest.skip(run.result.skipped)
        if run.rendered.failure:
            raise AssertionError(f"\n{plain_findings(self._session.runner.locate(case, run, None).findings)}")
        return Release(run.release, self._checker)

    def _case(self, chart: str | PathLike[str], settings: Settings) -> model.Case:
        if unknown := settings.keys() - Settings.__annotations__.keys():
            raise TypeError(
                f"unknown setting {min(unknown)!r}; there are {', '.join(Settings.__annotations__)}"
            )
        version = settings.get("kube_version")
        if not isinstance(version, str | None):
            raise TypeError("kube_version must be a string: as a number, 1.30 is 1.3")
        for name in "values_files", "api_versions":
            if isinstance(settings.get(name), str | PathLike):
                raise TypeError(f"{name} must be a list")
        earlier = settings.get("upgrade_from")
        if not isinstance(earlier, Release | None):
            raise TypeError("upgrade_from must be a Release, as `render` returns it")
        path = self._session.plan.config.folder / Path(chart)
        overrides = [Override((), json.loads(json.dumps(dict(settings.get("values", {})))))]
        try:
            versions = (model.KubeVersion.parse(version),) if version else ()
            for key, value in settings.get("set", {}).items():
                overrides.append(Override(parse_key(key), value))
        except ValueError as error:
            raise model.HarnessError(str(error)) from None
        case_settings = CaseSettings(
            values=model.Values(
                tuple(path / file for file in settings.get("values_files", ())), tuple(overrides)
            ),
            cluster=settings.get("cluster"),
            versions=versions,
            api_versions=tuple(settings.get("api_versions", ())),
            release_name=settings.get("release_name", earlier.name if earlier else None),
            namespace=settings.get("namespace", earlier.namespace if earlier else None),
        )
        case = single_case(self._session.plan, path, case_settings)
        if earlier is None:
            return case
        return replace(case, previous=earlier._release.manifests, revision=earlier.revision + 1)


class _Checker:
    """Computes a release's findings and snapshot differences when a test asks for them."""

    def __init__(self, session: Session, suppressions: Suppressions, snapshots: SingleSnapshots) -> None:
        self._session, self._suppressions, self._snapshots = session, suppressions, snapshots

    @_failing_the_test
    def findings(self, release: model.Release) -> Sequence[model.Finding]:
        case, runner = release.case, self._session.runner
        assert case
        self._session.prepare([case.cluster.minor])
        result = runner.locate(case, runner.run_case(case, Step.RULES), None)
        return self._suppressions.apply(result, case).findings

    @_failing_the_test
    def snapshot_findings(self, release: model.Release, name: str | None) -> Sequence[model.Finding]:
        assert release.case
        return self._snapshots.compare(
            release, self._session.runner.masked_objects(release.case, release), name
        )
