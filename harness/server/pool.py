"""One server for each version in a run, shared by its worker processes."""

from collections.abc import Iterable
from contextlib import ExitStack
from threading import Lock

from harness.server.builds import require_build
from harness.server.client import Address
from harness.server.judge import Judge
from harness.server.process import Server


class ServerPool:
    """A pickled copy uses the servers that were running then. A version that is missing starts on demand."""

    def __init__(self, offline: bool = False, running: Iterable[Address] = ()) -> None:
        self._offline = offline
        self._judges = {address.minor: Judge(address) for address in running}
        self._owned = ExitStack()
        self._starting = Lock()

    def start(self, minors: Iterable[int]) -> None:
        """Says at once if any version has no build, before it installs or starts another."""
        wanted = sorted(set(minors))
        for minor in wanted:
            require_build(minor)
        for minor in wanted:
            self.judge(minor)

    def judge(self, minor: int) -> Judge:
        with self._starting:
            if minor not in self._judges:
                server = self._owned.enter_context(Server(minor, offline=self._offline))
                self._judges[minor] = Judge(server.address)
        return self._judges[minor]

    def close(self) -> None:
        """Ends the servers that this pool started."""
        while self._judges:
            self._judges.popitem()[1].client.close()
        self._owned.close()

    def __reduce__(self) -> tuple[type["ServerPool"], tuple[bool, list[Address]]]:
        return ServerPool, (self._offline, [judge.client.address for judge in self._judges.values()])
