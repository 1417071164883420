"""Keeps the servers of a run, one for each version and purpose, for its worker processes to share."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from threading import RLock

from harness.server.builds import require_build
from harness.server.client import Address
from harness.server.judge import Judge
from harness.server.process import Server

_Running = Mapping[tuple[int, bool], Address]


class ServerPool:
    """Starts a server when it is first needed. A pickled copy uses those that were running then."""

    def __init__(self, offline: bool = False, running: _Running | None = None) -> None:
        """Set up a pool. `running` is keyed by the minor version and whether it is for rehearsals."""
        self._offline = offline
        self._running = dict(running or {})
        self._judges: dict[int, Judge] = {}
        self._owned = ExitStack()
        self._starting = RLock()

    def start(self, minors: Iterable[int], *, rehearsing: bool = False) -> None:
        """Start these versions, but first raise an error if any has no build."""
        wanted = sorted(set(minors))
        for minor in wanted:
            require_build(minor, rehearsing=rehearsing)
        for minor in wanted:
            self.address(minor, rehearsing=rehearsing)

    def address(self, minor: int, *, rehearsing: bool = False) -> Address:
        with self._starting:
            if (minor, rehearsing) not in self._running:
                server = Server(minor, rehearsing=rehearsing, offline=self._offline)
                self._running[minor, rehearsing] = self._owned.enter_context(server).address
        return self._running[minor, rehearsing]

    def judge(self, minor: int) -> Judge:
        with self._starting:
            if minor not in self._judges:
                self._judges[minor] = Judge(self.address(minor))
        return self._judges[minor]

    def close(self) -> None:
        """End the servers that this pool started."""
        while self._judges:
            self._judges.popitem()[1].client.close()
        self._running.clear()
        self._owned.close()

    def __reduce__(self) -> tuple[type["ServerPool"], tuple[bool, _Running]]:
        return ServerPool, (self._offline, self._running)
