"""Starts kube-apiserver and etcd in a private temporary folder."""

import base64
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from harness.model import HarnessError
from harness.server import builds
from harness.server.client import Address, Client

START_SECONDS = 240
_ATTEMPTS = 3


class Server:
    """A real API server. It ends on `stop()`, and when this process ends in any way."""

    def __init__(self, minor: int, *, offline: bool = False) -> None:
        etcd, apiserver = builds.installed_programs(minor, offline)
        for attempt in range(1, _ATTEMPTS + 1):
            self.address = _prepare(minor)
            commands = [
                builds.etcd_command(etcd),
                builds.apiserver_command(apiserver, minor, self.address.port),
            ]
            self._keeper = _start_keeper(self.address.folder, commands)
            try:
                log = self._wait_until_ready()
            except BaseException:
                self.stop()
                raise
            if log is None:
                return
            # Another program can take the port between our choosing it and the server's binding it.
            if "address already in use" not in log or attempt == _ATTEMPTS:
                last_line = log.strip().rpartition("\n")[2]
                raise HarnessError(f"kube-apiserver 1.{minor} did not start: {last_line}")

    def stop(self) -> None:
        if self._keeper.returncode is None:
            # A byte, not just the end of input: forked workers may hold the pipe open.
            self._keeper.communicate(b".")

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_until_ready(self) -> str | None:
        """None once it is ready, or the end of the log if it has ended."""
        deadline = time.monotonic() + START_SECONDS
        with closing(Client(self.address)) as client:
            while self._keeper.poll() is None:
                with suppress(HarnessError):
                    if client.request("GET", "/healthz").ok:
                        return None
                if time.monotonic() > deadline:
                    raise HarnessError(
                        f"kube-apiserver 1.{self.address.minor} was not ready in {START_SECONDS} s"
                    )
                time.sleep(0.1)
        return self._keeper.communicate()[0].decode(errors="replace")


def _prepare(minor: int) -> Address:
    token, folder = secrets.token_hex(24), None
    try:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        folder = Path(tempfile.mkdtemp(prefix="helm-harness-server-"))
        (folder / builds.TOKEN_FILE).write_text(f"{token},helm-harness,helm-harness,system:masters\n")
        (folder / builds.KEY_FILE).write_text(_private_key())
    except OSError as error:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        raise HarnessError(f"cannot prepare a folder and a port for kube-apiserver: {error}") from None
    return Address(minor, port, folder, token)


def _private_key() -> str:
    """A P-256 key (RFC 5915), which is just a random number: Go works out the public half."""
    number = b"\x01" + secrets.token_bytes(31)
    der = bytes.fromhex("30310201010420") + number + bytes.fromhex("a00a06082a8648ce3d030107")
    label = "EC PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{base64.b64encode(der).decode()}\n-----END {label}-----\n"


def _start_keeper(folder: Path, commands: list[list[str]]) -> "subprocess.Popen[bytes]":
    # The user's proxy, KUBECONFIG and ETCD_* variables stay out. Rarer garbage collection starts it sooner.
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-I", "-S", Path(__file__).with_name("keeper.py"), folder, json.dumps(commands)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**environment, "GOGC": "200"},
        start_new_session=True,
    )
