"""Builds the parts that one run shares, and cleans up after it. Commands take the parts from here."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.chart.dependencies import MissingDependency
from harness.chart.discovery import load_chart
from harness.chart.loader import BuiltChart
from harness.engine.fingerprints import ChartFingerprints, product_digest
from harness.engine.options import Options
from harness.engine.repository_crds import RepositoryCrds, ShippedCrds, collect_crds, crd_cases, shipped_crds
from harness.engine.rules import RuleSet
from harness.engine.snapshots.stored import StoredSnapshots
from harness.engine.workers import Workers
from harness.helm.dependencies.build import build, local_path
from harness.helm.dependencies.download import Downloader
from harness.helm.kustomize import Kustomize
from harness.helm.program import Helm, find_helm
from harness.helm.renderer import Renderer
from harness.model import Case, Chart, HarnessError
from harness.plan.planner import Plan, make_plan, plan_without_charts
from harness.plan.selection import Selection
from harness.plan.sources.release import PlanningTools
from harness.system.files import stamp
from harness.system.folders import writable_cache_folder
from harness.system.log import show_log, timed
from harness.system.store import Store

if TYPE_CHECKING:
    from harness.engine.case import CaseRunner
    from harness.server.pool import ServerPool


class Session:
    """Builds the shared parts of a run, each on first use. Every worker process has its own copy."""

    def __init__(self, plan: Plan, options: Options, scratch: Path) -> None:
        self.plan = plan
        self.options = options
        self.scratch = scratch
        self.store = Store(writable_cache_folder("results") if options.cache else scratch / "results")
        self.servers: ServerPool | None = None
        self.cases_to_run: Sequence[Case] = plan.cases
        """A command that runs fewer than the plan's cases says so here, before it runs any."""

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the parts that hold functions or locks. A spawned worker builds its own."""
        data = "plan", "options", "scratch", "store", "servers", "cases_to_run", "helm", "repository_crds"
        return {name: value for name, value in vars(self).items() if name in data}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.options.verbose:
            show_log()

    @cached_property
    def helm(self) -> Helm:
        wanted = self.options.helm_version or self.plan.config.helm_version
        return find_helm(wanted, offline=self.options.offline, store=self.store)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(
            self.helm, self.store, product_digest(), self.scratch, self.build, share=self.options.cache
        )

    @cached_property
    def rules(self) -> RuleSet:
        assertions = (assertion for case in self.plan.cases for assertion in case.assertions)
        return RuleSet(self.plan.config, assertions, self.options.python_checks)

    @cached_property
    def snapshots(self) -> StoredSnapshots:
        return StoredSnapshots(self.plan)

    @cached_property
    def fingerprints(self) -> ChartFingerprints:
        return ChartFingerprints(self.build)

    @cached_property
    def repository_crds(self) -> RepositoryCrds:
        cases = crd_cases(self.plan.primary_cases.values(), self.cases_to_run)
        with timed("collecting the repository's CRDs"), self.workers() as workers:
            return collect_crds(
                cases,
                self.fingerprints,
                self.store,
                self.helm.version,
                lambda some: workers.map(_crds_of, some),
            )

    @cached_property
    def runner(self) -> "CaseRunner":
        from harness.engine.case import CaseRunner
        from harness.engine.versions import AcrossVersions

        return CaseRunner(
            self.plan,
            self.options,
            self.renderer,
            self.rules,
            self.snapshots,
            lambda: self.repository_crds,
            self.servers,
            AcrossVersions(self.plan.older),
        )

    def workers(self) -> "Workers[Session]":
        return Workers(self, self.options.jobs)

    def prepare(self, minors: Iterable[int] = ()) -> None:
        """Load all that checking needs before workers start, so that it is done, and reported, once.

        With --server or --rehearse, this starts their servers for each of the Kubernetes minor versions.
        """
        with timed("loading the rules"):
            _ = self.rules.checks
        if self.plan.primary_cases:
            _ = self.runner, self.repository_crds
        wanted = set(minors)
        if self.servers and self.options.rehearse:
            self.servers.start(wanted, rehearsing=True)
        if self.servers and self.options.server:
            self.servers.start(wanted)

    def build(self, chart: Chart) -> BuiltChart:
        """Return the chart's files with its dependencies in place. Raises MissingDependency."""
        return build(chart, self.plan.charts, self._downloader)

    def with_metadata(self, chart: Chart) -> Chart:
        """Return a remote chart with its real Chart.yaml. If it can't be had, its cases will say why."""
        try:
            return replace(chart, metadata=load_chart(local_path(chart, self._downloader)).metadata)
        except MissingDependency:
            return chart

    @cached_property
    def _downloader(self) -> Downloader:
        config = self.plan.config
        return Downloader(
            self.helm.path, config.repositories, self.options.offline, self.scratch, config.mirror
        )


def _crds_of(session: Session, case: Case) -> ShippedCrds:
    return shipped_crds(session.renderer, case)


def plan_for(
    selection: Selection, options: Options, make: Callable[[Selection, PlanningTools], Plan] = make_plan
) -> Plan:
    """Make the plan. A session is opened only if the repository's releases need Helm or kustomize."""
    with ExitStack() as cleanup, timed("planning"):
        session = cache(lambda: cleanup.enter_context(open_session(plan_without_charts(selection), options)))
        tools = PlanningTools(
            render=lambda request: session().renderer.render(request),
            with_metadata=lambda chart: session().with_metadata(chart),
            kustomize=lambda: Kustomize(session().store, offline=options.offline),
        )
        return make(selection, tools)


@contextmanager
def open_session(plan: Plan, options: Options) -> Iterator[Session]:
    try:
        scratch = Path(tempfile.mkdtemp(prefix="helm-harness-"))
    except OSError as error:
        raise HarnessError(f"cannot make a temporary folder: {error.strerror}") from None
    with ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        session = Session(plan, options, scratch)
        if options.server or options.rehearse:
            from harness.server.pool import ServerPool

            session.servers = cleanup.enter_context(closing(ServerPool(options.offline)))
        before = stamp(session.store.folder)
        yield session
        if stamp(session.store.folder) != before:
            session.store.trim()
