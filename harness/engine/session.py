"""What all the cases of one run share."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.chart.built import Built
from harness.engine.extensions import installed_checks
from harness.engine.fingerprints import product_digest
from harness.engine.options import Options
from harness.engine.survey import Survey, survey
from harness.helm.dependencies.build import build
from harness.helm.dependencies.download import Downloader
from harness.helm.program import Helm, find_helm
from harness.helm.renderer import Renderer
from harness.kube.manifests import parse_manifests
from harness.model import Case, Chart, HarnessError, Manifest, Release, RenderResult
from harness.plan.planner import Plan
from harness.rules.rule import Check
from harness.system.folders import writable_cache_folder
from harness.system.stamps import stamp
from harness.system.store import Store

if TYPE_CHECKING:
    from harness.engine.repository_crds import CrdIndex
    from harness.server.pool import ServerPool


class Session:
    """Each worker process has a copy. Costly parts are made when first needed: a cached run needs few."""

    def __init__(self, plan: Plan, options: Options, scratch: Path) -> None:
        self.plan = plan
        self.config = plan.config
        self.options = options
        self.scratch = scratch
        self.store = Store(writable_cache_folder("results") if options.cache else scratch / "results")
        self.crd_index: CrdIndex | None = None
        self.servers: ServerPool | None = None
        self._surveys: dict[Path, Survey] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Where workers can't be forked, they make their own functions and locks."""
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("renderer", "checks", "python_checks")
        }

    def with_plan(self, plan: Plan) -> "Session":
        """A session for a narrower plan, which ends with this one."""
        other = Session(plan, self.options, self.scratch)
        other.servers = self.servers
        return other

    @cached_property
    def covering(self) -> bool:
        """The config's threshold is for all of its cases together, so a partial run is spared it."""
        if self.options.coverage or self.config.min_coverage is None:
            return self.options.coverage
        return self.plan.declared.keys() <= {case.id for case in self.plan.cases}

    @cached_property
    def helm(self) -> Helm:
        wanted = self.options.helm_version or self.config.helm_version
        return find_helm(wanted, offline=self.options.offline, store=self.store)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(
            self.helm, self.store, product_digest(), self.scratch, self.build, share=self.options.cache
        )

    def prepare(self, *, rendering: bool = True, checking: bool = True) -> None:
        """Call before starting workers, so that Helm is installed once and bad input is reported once."""
        if rendering:
            _ = self.renderer
        if checking:
            _ = self.checks

    def start_servers(self, minors: Iterable[int]) -> None:
        """If they are asked for. Call it before starting workers, which then share them."""
        if self.servers:
            self.servers.start(sorted(set(minors)))

    def survey(self, chart: Chart) -> Survey:
        """As the chart was when first asked about. It finds what is stored; never store under it."""
        if chart.path not in self._surveys:
            self._surveys[chart.path] = survey(chart)
        return self._surveys[chart.path]

    def build(self, chart: Chart) -> Built:
        """Raises MissingDependency."""
        downloader = Downloader(self.helm.path, self.config.repositories, self.options.offline, self.scratch)
        return build(chart, self.plan.charts, downloader)

    @cached_property
    def python_checks(self) -> tuple[Check, ...]:
        return tuple(dict.fromkeys((*self.options.python_checks, *installed_checks())))

    @cached_property
    def checks(self) -> tuple[Check, ...]:
        from harness.policy.assertions import ASSERTIONS, compile_assertion
        from harness.policy.loading import check_pack_names, load_policies
        from harness.rules.registry import builtin_checks

        for case in self.plan.cases:
            for assertion in case.assertions:
                compile_assertion(assertion)
        check_pack_names(self.config.document)
        policies = load_policies(self.config.policies, self.config.packs)
        return (*builtin_checks(), *policies, ASSERTIONS, *self.python_checks)

    @property
    def repository_crds(self) -> Mapping[tuple[str, str], Manifest]:
        from harness.engine.repository_crds import RepositoryCrds

        return RepositoryCrds(self)

    def release(self, case: Case, rendered: RenderResult) -> Release:
        return replace(release_of(case, rendered), repository_crds=self.repository_crds)


def release_of(case: Case, rendered: RenderResult) -> Release:
    """Parse a render's output. A failed render gives a release with its values and no objects."""
    parts = [parse_manifests(output.text, output.file) for output in rendered.outputs]
    return Release(
        manifests=tuple(manifest for part in parts for manifest in part.manifests),
        cluster=case.cluster,
        name=case.release_name,
        namespace=case.namespace,
        unreadable=tuple(document for part in parts for document in part.unreadable),
        case=case,
        source=rendered.source,
        values=rendered.values.merged,
        values_texts=rendered.values.texts,
        assigned_keys=rendered.values.assigned,
    )


@contextmanager
def open_session(plan: Plan, options: Options) -> Iterator[Session]:
    try:
        scratch = Path(tempfile.mkdtemp(prefix="helm-harness-"))
    except OSError as error:
        raise HarnessError(f"cannot make a temporary folder: {error.strerror}") from None
    with ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        session = Session(plan, options, scratch)
        if options.server:
            from harness.server.pool import ServerPool

            session.servers = cleanup.enter_context(closing(ServerPool(options.offline)))
        before = stamp(session.store.folder)
        yield session
        if stamp(session.store.folder) != before:
            session.store.trim()
