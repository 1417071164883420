"""Starts etcd and kube-apiserver, and for rehearsals the controllers too, in a private temporary folder."""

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
_MADE_BY_CONTROLLERS = [
    f"/api/v1/namespaces/{namespace}/{name}"
    for namespace in ("default", "kube-system", "kube-public", "kube-node-lease")
    for name in ("serviceaccounts/default", "configmaps/kube-root-ca.crt")
]


class Server:
    """Runs a real API server. It ends on `stop()`, and when this process ends in any way."""

    def __init__(self, minor: int, *, rehearsing: bool = False, offline: bool = False) -> None:
        """Start the server. With `rehearsing`, it has default admission and the controllers too."""
        builds.require_build(minor, rehearsing=rehearsing)
        etcd, apiserver = builds.installed_programs(minor, offline)
        for attempt in range(1, _ATTEMPTS + 1):
            self.address = _prepare(minor)
            self._keeper = _start_keeper(self.address.folder)
            try:
                self._run(builds.etcd_command(etcd))
                self._run(builds.apiserver_command(apiserver, minor, self.address.port, rehearsing))
                log = self._wait_for("/healthz")
                if log is None and rehearsing:
                    self._run(builds.controllers_command(apiserver, minor))
                    log = self._wait_for(*_MADE_BY_CONTROLLERS)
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
            # An empty line, not just the end of input: forked workers may hold the pipe open.
            self._keeper.communicate(b"\n")

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _run(self, command: list[str]) -> None:
        assert self._keeper.stdin
        with suppress(BrokenPipeError):  # The keeper has ended, and its output says why.
            self._keeper.stdin.write(json.dumps(command).encode() + b"\n")

    def _wait_for(self, *paths: str) -> str | None:
        """Return None once the server has these paths, or the end of the log if a program has ended."""
        deadline = time.monotonic() + START_SECONDS
        with closing(Client(self.address)) as client:
            while self._keeper.poll() is None:
                with suppress(HarnessError):
                    if all(client.request("GET", path).ok for path in paths):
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
        (folder / builds.EGRESS_FILE).write_text(builds.egress_config())
        (folder / builds.KUBECONFIG_FILE).write_text(_kubeconfig(port, token))
    except OSError as error:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        raise HarnessError(f"cannot prepare a folder and a port for kube-apiserver: {error}") from None
    return Address(minor, port, folder, token)


def _kubeconfig(port: int, token: str) -> str:
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": builds.CERTIFICATE_FILE}
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "own",
            "contexts": [{"name": "own", "context": {"cluster": "own", "user": "own"}}],
            "clusters": [{"name": "own", "cluster": {**cluster, "disable-compression": True}}],
            "users": [{"name": "own", "user": {"token": token}}],
        }
    )


def _private_key() -> str:
    """Return a P-256 key (RFC 5915), which is just a random number: Go works out the public half."""
    number = b"\x01" + secrets.token_bytes(31)
    der = bytes.fromhex("30310201010420") + number + bytes.fromhex("a00a06082a8648ce3d030107")
    label = "EC PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{base64.b64encode(der).decode()}\n-----END {label}-----\n"


def _start_keeper(folder: Path) -> "subprocess.Popen[bytes]":
    # The user's proxy, KUBECONFIG and ETCD_* variables stay out. Rarer garbage collection starts it sooner.
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-I", "-S", Path(__file__).with_name("keeper.py"), folder],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**environment, "GOGC": "200"},
        start_new_session=True,
    )
