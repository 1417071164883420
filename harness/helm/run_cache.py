"""Keeps the results of Helm's runs, so that no run is repeated."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from harness.helm.discovery import replies
from harness.helm.target import TargetCluster
from harness.helm.values_schema import FailedDownload
from harness.model import RenderRequest
from harness.system.processes import ProcessStopped
from harness.system.store import Store, digest

T = TypeVar("T")

_log = logging.getLogger(__name__)


class RunCache:
    """Caches results in a store. A transient failure is cached for this run of ours only."""

    def __init__(self, store: Store, scratch: Path) -> None:
        self._store = store
        self._failures = Store(scratch / "stopped")

    def fetch(
        self, key: str, request: RenderRequest, run_helm: Callable[[], T], reason: str = "had the same inputs"
    ) -> T:
        """Return the cached result, or else run Helm."""
        result: T | None = self._reused(key, request, reason)
        if result is None:
            result = self._run(key, run_helm)
            self._store.put(key, result)
        return result

    def fetch_by_replies(
        self, key: str, request: RenderRequest, run_helm: Callable[[], T], target: TargetCluster
    ) -> T:
        """Return a result whose `lookup` calls get the same replies from `target`, or run Helm against it."""
        asked: list[list[str]] = self._store.get(key) or []
        for paths in asked:
            result: T | None = self._reused(
                digest(key, replies(target, paths)), request, "looked up the same"
            )
            if result is not None:
                return result
        result = self._run(key, run_helm)
        paths = sorted(set(target.paths))
        self._store.put(digest(key, replies(target, paths)), result)
        if paths not in asked:
            self._store.put(key, [*asked, paths])
        return result

    def _reused(self, key: str, request: RenderRequest, reason: str) -> T | None:
        result: T | None = self._store.get(key)
        if result is not None:
            _log.info("%s: reusing a run of Helm that %s", describe(request), reason)
        return result

    def _run(self, key: str, run_helm: Callable[[], T]) -> T:
        if failed := self._failures.get(key):
            raise failed
        try:
            return run_helm()
        except (ProcessStopped, FailedDownload) as error:
            self._failures.put(key, error)
            raise


def describe(request: RenderRequest) -> str:
    return f"{request.chart.label} on {request.cluster.version}"
