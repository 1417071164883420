import socket

import pytest


class Listener:
    """A loopback port of the test's own, which nothing is meant to call."""

    def __init__(self, listening):
        self._socket = listening
        self.address = f"127.0.0.1:{listening.getsockname()[1]}"

    @property
    def was_called(self):
        try:
            self._socket.accept()[0].close()
        except BlockingIOError:
            return False
        return True


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield Listener(listening)
