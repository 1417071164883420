"""Keeps each case's result under the digest of all that can change it."""

from pathlib import Path

from harness.engine.fingerprints import case_digest, cluster_digest, paths_digest, product_digest
from harness.engine.repository_crds import crd_index
from harness.engine.reproduce import reproduce_command
from harness.engine.session import Session
from harness.engine.snapshots.stored import stored_digest
from harness.model import Case, Chart, HarnessError
from harness.model.results import CaseResult
from harness.system.store import digest

# Another try may go better.
_PASSING_FAULTS = ("render/stopped", "render/missing-dependency", "lint/check-crashed")


class ResultCache:
    def __init__(self, session: Session, shared: str | None = None) -> None:
        """A worker passes the `shared` of its parent, which read the policies that it runs."""
        self._session = session
        options = session.options
        # What a Python rule or a real server will say can't be read off any file.
        self._enabled = options.cache and not options.server and not session.python_checks
        self._charts: dict[Path, str | None] = {}
        self._clusters = {name: cluster_digest(cluster) for name, cluster in session.plan.clusters.items()}
        self.shared = shared or (self._shared_digest() if self._enabled else "")

    def get(self, case: Case) -> CaseResult | None:
        if not self._enabled:
            return None
        if case.chart.path not in self._charts:
            self._charts[case.chart.path] = self._chart_digest(case.chart)
        chart = self._charts[case.chart.path]
        found: CaseResult | None = self._session.store.get(self._key(case, chart)) if chart else None
        return found

    def check(self, case: Case) -> CaseResult:
        """Check the case, and keep the result."""
        from harness.engine.case import check_case

        session = self._session
        if not self._enabled:
            return check_case(session, case)
        before = self._key(case, "")
        result = check_case(session, case)
        unchanged = self._key(case, "") == before and self._shared_digest() == self.shared
        if unchanged and not any(finding.rule in _PASSING_FAULTS for finding in result.findings):
            session.store.put(self._key(case, session.renderer.source(case.chart).digest), result)
        return result

    def _chart_digest(self, chart: Chart) -> str | None:
        try:
            own = self._session.survey(chart)
            return own.digest if own.complete else self._session.build(chart).digest
        except HarnessError:
            return None  # Checking the case will say why.

    def _shared_digest(self) -> str:
        session, config = self._session, self._session.config
        settings = config.packs, config.masks, session.covering, session.options.offline
        crds = sorted(entry.key for entry in crd_index(session).values())
        return digest(product_digest(), session.helm.version, paths_digest(config.policies), settings, crds)

    def _key(self, case: Case, chart: str) -> str:
        session = self._session
        return digest(
            self.shared,
            chart,
            case_digest(case),
            stored_digest(session, case),
            self._clusters.get(case.cluster.name or ""),
            session.plan.leads.get(case.chart.path) is case,
            reproduce_command(case, session.plan, session.options),
        )
