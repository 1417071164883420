"""Keeps each case's result under the digest of everything that can change it."""

import logging
from collections.abc import Callable
from functools import cache

from harness.engine.fingerprints import case_digest, cluster_digest, paths_digest, product_digest
from harness.engine.options import Options, reproduce_command
from harness.engine.snapshots.stored import StoredSnapshots
from harness.model import Case
from harness.model.results import CaseResult
from harness.plan.planner import Plan
from harness.system.store import Store, digest

# Another try may go better.
_TRANSIENT_RULES = (
    "render/stopped",
    "render/missing-dependency",
    "lint/check-crashed",
    "install/rehearsal-incomplete",
)

_log = logging.getLogger(__name__)


class ResultCache:
    def __init__(
        self, store: Store, plan: Plan, options: Options, snapshots: StoredSnapshots, salt: object
    ) -> None:
        """Set up the cache, before policies load. `salt` is anything else that affects the results."""
        self._store, self._plan, self._options, self._snapshots = store, plan, options, snapshots
        config = plan.config
        self._policies = paths_digest(config.policies)
        self._clusters = {name: cluster_digest(cluster) for name, cluster in plan.clusters.items()}
        self._group_digest = cache(lambda cases: digest(*map(case_digest, cases)))
        settings = config.packs, config.masks, config.skip_refused_defaults, options.offline
        self._salt = digest(product_digest(), self._policies, settings, salt)

    def get(self, case: Case, chart_digest: str | None) -> CaseResult | None:
        result: CaseResult | None = self._store.get(digest(self._inputs(case), chart_digest))
        if result:
            _log.info("%s: cached, since its chart, values, cluster and rules are unchanged", case.id)
        return result

    def compute(self, case: Case, run: Callable[[], tuple[CaseResult, str | None]]) -> CaseResult:
        """Call `run` for the result and its chart's digest. Keep the result if no input changed meanwhile."""
        inputs = self._inputs(case)
        result, chart_digest = run()
        unchanged = inputs == self._inputs(case) and self._policies == paths_digest(
            self._plan.config.policies
        )
        if (
            chart_digest
            and unchanged
            and not any(found.rule in _TRANSIENT_RULES for found in result.findings)
        ):
            self._store.put(digest(inputs, chart_digest), result)
        return result

    def _inputs(self, case: Case) -> str:
        snapshot = self._snapshots.of_chart(case)
        return digest(
            self._salt,
            case_digest(case),
            snapshot and snapshot.digest,
            self._clusters.get(case.cluster.name or ""),
            self._plan.is_primary(case),
            case.id in self._plan.older,
            # A value that has an effect in a case that shares it is not reported.
            [*map(self._group_digest, self._plan.shared_values.groups(case))],
            reproduce_command(case, self._plan.selection, self._options),
        )
