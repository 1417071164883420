"""Renders charts with the real Helm, caching renders and sharing them between clusters."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from harness.chart.dependencies import MissingDependency
from harness.chart.loader import BuiltChart
from harness.chart.tree import enabled_tree, skipped_dependencies
from harness.chart.values import load_values
from harness.helm.actions import with_files, with_prelude
from harness.helm.capabilities import (
    Answers,
    CapabilityUsage,
    capability_usage,
    proven_outputs,
    with_answers,
)
from harness.helm.kustomize import Kustomize
from harness.helm.lint import LintMessage, helm_lint
from harness.helm.notes import REPORTER_FILE, with_notes_reporter
from harness.helm.output import file_of, split_invalid_outputs
from harness.helm.post_render import post_render
from harness.helm.program import Helm
from harness.helm.refusals import TaggedRefusals, is_indirect
from harness.helm.revisions import Revision, stored_objects, with_later_clock, with_version
from harness.helm.run_cache import RunCache, describe
from harness.helm.staging import content_digest, staged
from harness.helm.target import TargetCluster
from harness.helm.template import TemplateRun, helm_template
from harness.helm.upgrade_usage import upgrade_usage
from harness.helm.values_schema import SCHEMA_ERROR, FailedDownload, raise_failed_download, without_downloads
from harness.helm.whole_context import (
    LIST_REFUSED,
    refusing_api_list,
    refusing_apis,
    values_ask_cluster,
    without_api_list,
)
from harness.kube.catalog import Resource
from harness.kube.crds import crd_resources, is_crd
from harness.kube.manifests import parse_manifests
from harness.model import Chart, ChartSource, HarnessError, RenderRequest, RenderResult
from harness.model.chart import NOTES_FILE
from harness.model.errors import ChartError
from harness.model.render import FailureKind, Output, RenderFailure, StagedChart
from harness.model.values import LoadedValues
from harness.system.memoize import memoize
from harness.system.processes import ProcessStopped
from harness.system.store import Store, digest

Peers = Callable[[], Iterable[RenderRequest]]
"""Such a function lists, in a fixed order, the requests that differ from one only in their cluster."""

_log = logging.getLogger(__name__)
_CHARTS_KEPT = 4
_COPIES_KEPT = 8


class _PreparedChart(NamedTuple):
    """Holds a chart that is ready for Helm, with what can be learned from its files alone."""

    source: ChartSource
    digest: str
    usage: CapabilityUsage | None
    """This is None if renders are not shared between clusters."""
    notes: tuple[str, ...]


class Renderer:
    """Runs `helm template` and `helm lint`, and caches their results."""

    def __init__(
        self,
        helm: Helm,
        store: Store,
        salt: str,
        scratch: Path,
        build: Callable[[Chart], BuiltChart],
        *,
        share: bool = True,
    ) -> None:
        """Set up a renderer. `salt` goes in every cache key, and `build` adds a chart's dependencies.

        Without `share`, each cluster gets its own render of the unchanged templates.
        """
        self.helm = helm
        self._store = store
        self._salt = digest(salt, helm.version)
        self._scratch = scratch
        self._build = build
        self._share = share
        self._kustomize = Kustomize(store, offline=helm.offline)
        self.source = memoize(_CHARTS_KEPT, key=lambda chart: chart.token)(self._load)
        self._prepared = memoize(_COPIES_KEPT)(self._prepare)
        self._answered: dict[str, Path] = {}
        self._runs = RunCache(store, scratch)

    def _load(self, chart: Chart) -> ChartSource:
        """Return a chart's files with its dependencies in place. Raises MissingDependency."""
        return self._build(chart).source(chart.label)

    def target(self, request: RenderRequest) -> TargetCluster:
        """Return the cluster as Helm would find it. The request's chart and values must load."""
        return self._target(request, load_values(request.values))

    def lint(self, request: RenderRequest) -> list[LintMessage]:
        """Lint a chart whose files and values can be loaded. Raises ProcessStopped."""
        source, values = self.source(request.chart), load_values(request.values)
        chart = self._prepared(source, source, None, 0)
        key = digest(self._salt, "lint", chart.digest, _inputs(request, values), request.cluster.version)
        folder = self._scratch / chart.digest
        return self._runs.fetch(
            key, request, lambda: helm_lint(self.helm, staged(chart.source, folder), request, values)
        )

    def stage(self, rendered: RenderResult) -> StagedChart:
        """Write out the chart of a successful render, with nothing of ours added."""
        assert rendered.source
        source = without_downloads(rendered.source)[0] if self.helm.offline else rendered.source
        return StagedChart(staged(source, self._scratch / f"whole-{rendered.source.digest}"), rendered.values)

    def render(
        self,
        request: RenderRequest,
        source: ChartSource | None = None,
        *,
        fresh: bool = False,
        debug: bool = False,
        peers: Peers | None = None,
        bare: bool = False,
    ) -> RenderResult:
        """Render the chart, or `source`, a changed copy of it. Every failure comes back in the result.

        With `debug`, output that isn't YAML comes back whole. `fresh` runs Helm whatever is cached.
        `peers` asks for output that is the same on every run even if the chart serialises `$`.
        With `bare`, Helm gets the cluster's version and nothing else, as in a plain `helm template`.
        """
        try:
            values = load_values(request.values)
        except HarnessError as error:
            return RenderResult(
                failure=RenderFailure(FailureKind.BAD_VALUES, error.cause, error.file, error.line)
            )
        try:
            original = self.source(request.chart)
            skipped = skipped_dependencies(original, values.merged)
        except MissingDependency as error:
            failure = RenderFailure(
                FailureKind.MISSING_DEPENDENCY, error.cause, error.file, error.line, error.hint
            )
            return RenderResult(values=values, failure=failure)
        except ChartError as error:
            return RenderResult(
                values=values, failure=RenderFailure(FailureKind.HELM, error.cause, error.file)
            )
        # What is random must come out anew in each revision, whatever is cached.
        varies = request.previous is not None and upgrade_usage(original, values.merged).varies
        age = max(request.revision - 1, 1) if varies else 0
        chart = self._prepared(source or original, original, request.chart_version, age)
        try:
            done = self._render_bare(chart, request, values) if bare else None
            done = done or (None if debug else self._render_shared(chart, request, values, fresh))
            if done is None and peers:
                done = self._render_repeatably(chart, request, values, peers)
            done = done or self._render_served(chart, request, values, fresh, debug)
        except ProcessStopped as stopped:
            failure = RenderFailure(FailureKind.STOPPED, f"Helm {stopped}")
            return RenderResult(original, values, failure=failure)
        except FailedDownload as error:
            return RenderResult(original, values, failure=error.failure(original))
        texts = dict(done.outputs)
        if debug and done.error:
            texts = split_invalid_outputs(done.invalid_output, chart.source)
        notes_text = texts.pop(NOTES_FILE, None)
        outputs = tuple(Output(name, file_of(original, name), text) for name, text in texts.items())
        refusal = None if done.error is None else RenderFailure(FailureKind.HELM, done.error, *done.place)
        notes = (*chart.notes, *skipped)
        rendered = RenderResult(
            original, values, outputs, refusal, done.warnings, notes, notes_text, done.lookups
        )
        return post_render(request, rendered, self._kustomize)

    def _prepare(
        self, source: ChartSource, original: ChartSource, version: str | None, age: int
    ) -> _PreparedChart:
        copy, skipped = without_downloads(source) if self.helm.offline else (source, [])
        urls = {file: [url for other, url in skipped if other == file] for file, _ in skipped}
        notes = tuple(
            f"{file} refers to {first}{f' and {len(more)} more' if more else ''}, "
            "which --offline forbids to fetch: that part went unchecked"
            for file, (first, *more) in urls.items()
        )
        if source.metadata.get("deprecated") is True:
            notes += (f"{source.label} is deprecated, according to its Chart.yaml",)
        copy = with_version(copy, version) if version else copy
        copy = with_later_clock(copy, age) if age else copy
        content = copy.digest if copy is original else content_digest(copy)
        usage = capability_usage(copy) if self._share else None
        return _PreparedChart(with_notes_reporter(copy), digest(content, "prepared", age), usage, notes)

    def _render_bare(
        self, chart: _PreparedChart, request: RenderRequest, values: LoadedValues
    ) -> TemplateRun:
        def template() -> TemplateRun:
            return self._template(staged(chart.source, self._scratch / chart.digest), request, values, None)

        key = digest(self._salt, "bare", chart.digest, _inputs(request, values), request.cluster.version)
        return self._runs.fetch(key, request, template)

    def _render_shared(
        self, chart: _PreparedChart, request: RenderRequest, values: LoadedValues, fresh: bool
    ) -> TemplateRun | None:
        """Render a copy with hard-coded capabilities. Return None if the chart needed any others."""
        usage = chart.usage
        if usage is None or not usage.can_be_answered(request.cluster.version):
            return None
        target = cache(lambda: self._target(request, values))
        answers = usage.answers(request.cluster.version, target)
        revision = Revision.of(request) if usage.reads_revision else Revision()

        def template() -> TemplateRun:
            name = digest(chart.digest, answers, revision)
            if name not in self._answered:
                copy = with_answers(chart.source, usage, answers, revision)
                self._answered[name] = staged(copy, self._scratch / name)
            return self._template(
                self._answered[name], request, values, target() if usage.calls_lookup else None
            )

        key = digest(self._salt, "shared", chart.digest, _inputs(request, values), answers, revision)
        reason = f"holds for each cluster that answers {answers}" if answers else "holds for every cluster"
        if fresh:
            done = template()
        elif usage.calls_lookup:
            done = self._runs.fetch_by_replies(key, request, template, target())
        else:
            done = self._runs.fetch(key, request, template, reason)
        if done.error and done.error.startswith(SCHEMA_ERROR):
            return done  # No template has run.
        if (outputs := proven_outputs(done.outputs)) is None:
            _log.info("%s: not shared, as Helm failed or the chart asks for more", describe(request))
            return None
        return done._replace(outputs=outputs)

    def _render_repeatably(
        self, chart: _PreparedChart, request: RenderRequest, values: LoadedValues, peers: Peers
    ) -> TemplateRun:
        """Render against the endpoint, but keep its list of APIs out of the output."""
        done = self._render_served(chart, request, values, edit=refusing_api_list)
        if LIST_REFUSED not in (done.error or ""):
            return done
        alone = self._render_alone(chart, request, values, peers)
        return alone or self._render_served(chart, request, values, edit=without_api_list)

    def _render_alone(
        self, chart: _PreparedChart, request: RenderRequest, values: LoadedValues, peers: Peers
    ) -> TemplateRun | None:
        """Render the unchanged templates with no cluster. Return None if they need one."""
        usage, revision = capability_usage(chart.source), Revision.of(request)

        def answers_of(each: RenderRequest) -> Answers | None:
            version, target = each.cluster.version, partial(self._target, each, values)
            return usage.answers(version, target) if usage.can_be_answered(version) else None

        answers = answers_of(request)
        if answers is None or usage.calls_lookup or values_ask_cluster(chart.source, values.merged):
            return None
        # `$` holds the cluster's version too, so the first cluster that answers alike stands for the others.
        cluster = next(each for each in (*peers(), request) if answers_of(each) == answers).cluster
        apis = sorted(text for kind, text in usage.questions if kind == "api")
        key = digest(
            self._salt, "alone", chart.digest, _inputs(request, values), cluster.version, answers, revision
        )

        def template() -> TemplateRun:
            copy = refusing_apis(chart.source, (api for api in apis if not answers[api]))
            folder = staged(with_prelude(copy, revision.prelude), self._scratch / key)
            alike = replace(request, cluster=cluster)
            return helm_template(self.helm, folder, alike, values, None, False, filter(answers.get, apis))

        done = self._runs.fetch(key, request, template)
        return None if done.error else done

    def _render_served(
        self,
        chart: _PreparedChart,
        request: RenderRequest,
        values: LoadedValues,
        fresh: bool = False,
        debug: bool = False,
        edit: Callable[[ChartSource], ChartSource] | None = None,
    ) -> TemplateRun:
        """Render the unchanged templates against the discovery endpoint."""
        target, revision = self._target(request, values), Revision.of(request)

        def run(source: ChartSource, name: str) -> TemplateRun:
            if edit:
                source, name = edit(source), digest(name, edit.__name__)
            if revision != Revision():
                source, name = with_prelude(source, revision.prelude), digest(name, revision)
            return self._template(staged(source, self._scratch / name), request, values, target, debug)

        def template() -> TemplateRun:
            done = run(chart.source, chart.digest)
            if REPORTER_FILE in (done.error or ""):
                # These notes can't run twice, which is no fault of the chart.
                done = run(with_files(chart.source, {REPORTER_FILE: b""}), digest(chart.digest, "no notes"))
            if not is_indirect(done.error or "", chart.source):
                return done
            tagged = TaggedRefusals(chart.source)
            return done._replace(place=tagged.place(run(tagged.source, digest(chart.digest, "tagged")).error))

        cluster = request.cluster.version, request.cluster.api_versions, [m.body for m in target.objects]
        key = digest(
            self._salt,
            chart.digest,
            _inputs(request, values),
            cluster,
            revision,
            debug,
            edit and edit.__name__,
            target.shows_objects,
        )
        return template() if fresh else self._runs.fetch(key, request, template)

    def _template(
        self,
        folder: Path,
        request: RenderRequest,
        values: LoadedValues,
        target: TargetCluster | None,
        debug: bool = False,
    ) -> TemplateRun:
        done = helm_template(self.helm, folder, request, values, target, debug)
        raise_failed_download(done.error or "")
        return done._replace(lookups=tuple(dict.fromkeys(target.lookups))) if target else done

    def _target(self, request: RenderRequest, values: LoadedValues) -> TargetCluster:
        source = self.source(request.chart)
        # Helm's upgrade leaves crds/ alone, so it finds only the CRDs of the previous release.
        has_crds = not Revision.of(request).is_upgrade or request.deployer.crds == "replace"
        charts = [chart for chart in source.family() if chart.crd_files and has_crds]
        if any(chart is not source for chart in charts):
            enabled = {node.source.label for node in enabled_tree(source, values.merged).walk()}
            charts = [chart for chart in charts if chart.label in enabled]

        def read() -> tuple[Resource, ...]:
            return tuple(
                resource
                for chart in charts
                for name in chart.crd_files
                for manifest in parse_manifests(chart.text(name)).manifests
                if is_crd(manifest)
                for resource in crd_resources(manifest.body)
            )

        key = digest(self._salt, "crds/", source.digest, [chart.label for chart in charts])
        crds = self._store.fetch(key, read) if charts else ()
        stored = tuple(stored_objects(request))
        return TargetCluster(request.cluster, request.namespace, crds, stored, request.sees_cluster)


def _inputs(request: RenderRequest, values: LoadedValues) -> tuple[object, ...]:
    return values.helm_flags, values.helm_files, request.release_name, request.namespace, request.chart.label
