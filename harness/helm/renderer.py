"""Renders cases with the real Helm, as their clusters would, and no more often than it must."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from harness.chart.built import Built
from harness.chart.dependencies import MissingDependency
from harness.chart.values import load_values
from harness.helm.capabilities import Questions, chart_questions, questions_in
from harness.helm.lint import LintMessage, helm_lint
from harness.helm.output import labelled
from harness.helm.program import Helm
from harness.helm.staging import content_digest, staged
from harness.helm.target import Target
from harness.helm.template import Attempt, template
from harness.kube.catalog import Resource
from harness.kube.crds import crd_resources, is_crd
from harness.kube.manifests import parse_manifests
from harness.model import Chart, ChartSource, Cluster, HarnessError, RenderRequest, RenderResult
from harness.model.render import FailureKind, RenderFailure
from harness.model.values import LoadedValues
from harness.system.memo import SizedMemo
from harness.system.processes import ProcessStopped
from harness.system.store import Store, digest

T = TypeVar("T")

_PROBE = {
    "Chart.yaml": b"{apiVersion: v2, name: probe, version: 1.0.0}",
    "templates/apis.yaml": b"apis: {{ toJson .Capabilities.APIVersions }}",
}
_CHARTS_KEPT = 4


class Renderer:
    def __init__(
        self, helm: Helm, store: Store, salt: str, scratch: Path, build: Callable[[Chart], Built]
    ) -> None:
        """`salt` goes in every cache key. `build` gives the chart with its dependencies in place."""
        self.helm = helm
        self._store = store
        self._salt = digest(salt, helm.version)
        self._scratch = scratch
        self._build = build
        self._sources: SizedMemo[Chart, ChartSource] = SizedMemo(_CHARTS_KEPT)
        self._questions: SizedMemo[str, Questions] = SizedMemo(1000)
        self._stopped = Store(scratch / "stopped")

    def source(self, chart: Chart) -> ChartSource:
        return self._sources.get(chart, 1, lambda: self._build(chart).source(chart.label))

    def target(self, request: RenderRequest) -> Target:
        return Target(request.cluster, request.namespace, self._chart_crds(self.source(request.chart)))

    def lint(self, request: RenderRequest) -> list[LintMessage]:
        """Lint a chart whose files and values can be loaded. Raises ProcessStopped."""
        source, values = self.source(request.chart), load_values(request.values)
        key = digest(self._salt, "lint", source.digest, _inputs(request, values), request.cluster.version)
        return self._fetch(
            key, lambda: helm_lint(self.helm, staged(source, self._scratch / source.digest), request, values)
        )

    def render(
        self,
        request: RenderRequest,
        source: ChartSource | None = None,
        *,
        fresh: bool = False,
        debug: bool = False,
    ) -> RenderResult:
        """Render the chart, or `source`, a changed copy of it. Every failure comes back in the result.

        With `debug`, output that isn't YAML comes back whole. `fresh` runs Helm whatever is cached.
        """
        try:
            values = load_values(request.values)
        except HarnessError as error:
            return RenderResult(
                failure=RenderFailure(FailureKind.BAD_VALUES, error.cause, error.file, error.line)
            )
        try:
            original = self.source(request.chart)
        except MissingDependency as error:
            failure = RenderFailure(
                FailureKind.MISSING_DEPENDENCY, error.cause, error.file, error.line, error.hint
            )
            return RenderResult(values=values, failure=failure)
        source = source or original
        content = original.digest if source is original else content_digest(source)
        questions = self._questions.get(content, 1, chart_questions, source)
        texts = (data.decode(errors="replace") for data in values.helm_files.values())
        questions |= questions_in([*texts, *values.helm_flags])
        target = self.target(request) if questions.needs_target else None

        def attempt() -> Attempt:
            cluster = self._way_to_answer(questions, target, request)
            return template(
                self.helm, staged(source, self._scratch / content), request, values, cluster, debug
            )

        answers = questions.answers(target, request.cluster.version.full)
        key = digest(self._salt, content, _inputs(request, values), answers, debug)
        try:
            done = attempt() if fresh else self._fetch(key, attempt)
        except ProcessStopped as stopped:
            return RenderResult(
                original, values, failure=RenderFailure(FailureKind.STOPPED, f"Helm {stopped}")
            )
        refusal = None if done.failure is None else RenderFailure(FailureKind.HELM, done.failure)
        return RenderResult(original, values, labelled(original, done.outputs), refusal, done.warnings)

    def _fetch(self, key: str, run_helm: Callable[[], T]) -> T:
        """A Helm that was stopped may do better next time, so only this run remembers that."""
        if stopped := self._stopped.get(key):
            raise stopped
        try:
            return self._store.fetch(key, run_helm)
        except ProcessStopped as error:
            self._stopped.put(key, error)
            raise

    def _way_to_answer(
        self, questions: Questions, target: Target | None, request: RenderRequest
    ) -> Target | list[str]:
        """Flags are quicker than serving the cluster, but they can only add to Helm's own list of APIs."""
        if target is None:
            return []
        if questions.anything:
            return target
        absent = {api for api in questions.apis if not target.has(api)}
        return target if absent & self._helms_own_apis(request) else sorted(questions.apis - absent)

    def _helms_own_apis(self, request: RenderRequest) -> set[str]:
        def probe() -> set[str]:
            plain = RenderRequest(chart=request.chart, cluster=Cluster(request.cluster.version))
            chart = staged(ChartSource("probe", "", {}, {}, _PROBE), self._scratch / "probe")
            done = template(self.helm, chart, plain, LoadedValues(), [])
            if not done.outputs:
                raise ProcessStopped(f"could not render a minimal chart: {done.failure}")
            return set(json.loads(done.outputs[0][1].removeprefix("apis:")))

        return self._store.fetch(digest(self._salt, "own APIs"), probe)

    def _chart_crds(self, source: ChartSource) -> tuple[Resource, ...]:
        def read() -> tuple[Resource, ...]:
            return tuple(
                resource
                for text in texts
                for manifest in parse_manifests(text).manifests
                if is_crd(manifest)
                for resource in crd_resources(manifest.body)
            )

        names = [(chart, name) for chart in source.family() for name in chart.crd_files]
        texts = (chart.text(name) for chart, name in names)
        return self._store.fetch(digest(self._salt, "crds/", source.digest), read) if names else ()


def _inputs(request: RenderRequest, values: LoadedValues) -> tuple[object, ...]:
    return values.helm_flags, values.helm_files, request.release_name, request.namespace, request.chart.label
