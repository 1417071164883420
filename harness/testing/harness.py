"""The `helm_harness` fixture."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from harness import model
from harness.plan.dotted import assign
from harness.plan.recipe import Recipe
from harness.plan.single import single_case
from harness.report.findings_text import plain_findings
from harness.run.failures import failure_finding
from harness.run.locating import located
from harness.run.piecemeal import Piecemeal
from harness.run.single_snapshots import SingleSnapshots
from harness.testing.release import Release


class Settings(TypedDict, total=False):
    values: Mapping[str, Any]
    set: Mapping[str, Any]
    values_files: Sequence[str | PathLike[str]]
    kube_version: str
    cluster: str
    api_versions: Sequence[str]
    release_name: str
    namespace: str


class Harness:
    """Renders charts. A chart's path is relative to harness.yaml, or else to pytest's root folder."""

    def __init__(self, pipeline: Piecemeal, snapshots: SingleSnapshots) -> None:
        self._session = pipeline.session
        self._judge = _Judge(pipeline, snapshots)

    def render(self, chart: str | PathLike[str], **settings: Unpack[Settings]) -> Release:
        """`values_files` (relative to the chart) apply first, then nested `values`, then dotted `set`."""
        __tracebackhide__ = True
        return self._release(self._case(chart, settings))

    def assert_render_fails(
        self, chart: str | PathLike[str], message: str, **settings: Unpack[Settings]
    ) -> None:
        """Helm must refuse these settings with a message that holds `message`."""
        __tracebackhide__ = True
        rendered = self._session.renderer.render(self._case(chart, settings))
        if not rendered.failed_with(message):
            outcome = f"it failed with: {rendered.failure}" if rendered.failure else "it succeeded"
            raise AssertionError(f"the render must fail with {message!r}, but {outcome}")

    def _release(self, case: model.Case) -> Release:
        __tracebackhide__ = True
        session = self._session
        rendered = session.renderer.render(case)
        if rendered.failure is not None:
            failure = failure_finding(rendered, session.renderer.source(case.chart))
            raise AssertionError(f"\n{plain_findings(located(session, case, [failure], None))}")
        return Release(session.release(case, rendered), self._judge)

    def _case(self, chart: str | PathLike[str], settings: Settings) -> model.Case:
        __tracebackhide__ = True
        if unknown := settings.keys() - Settings.__annotations__.keys():
            raise TypeError(
                f"unknown setting {min(unknown)!r}; there are {', '.join(Settings.__annotations__)}"
            )
        version = settings.get("kube_version")
        if not isinstance(version, str | None):
            raise TypeError("kube_version must be a string: as a number, 1.30 is 1.3")
        path = self._session.config.folder / Path(chart)
        overrides = json.loads(json.dumps(dict(settings.get("values", {}))))
        for key, value in settings.get("set", {}).items():
            assign(overrides, key, value)
        recipe = Recipe(
            values_files=tuple(path / file for file in settings.get("values_files", ())),
            overrides=overrides,
            cluster=settings.get("cluster"),
            versions=(model.KubeVersion.parse(version),) if version else (),
            api_versions=tuple(settings.get("api_versions", ())),
            release_name=settings.get("release_name"),
            namespace=settings.get("namespace"),
        )
        return single_case(self._session.plan, path, recipe)


class _Judge:
    def __init__(self, pipeline: Piecemeal, snapshots: SingleSnapshots) -> None:
        self._pipeline, self._snapshots = pipeline, snapshots

    def findings(self, release: model.Release) -> Sequence[model.Finding]:
        assert release.case
        return self._pipeline.findings(release.case, release)

    def snapshot_findings(self, release: model.Release, name: str | None) -> Sequence[model.Finding]:
        assert release.case
        return self._snapshots.compare(self._pipeline.session, release.case, release, name)
