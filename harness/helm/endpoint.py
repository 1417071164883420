"""Serves a fake API server on loopback, from which Helm discovers the target cluster during a render."""

import json
import secrets
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler
from os import getpid
from typing import Any
from urllib.parse import unquote

from harness.helm.discovery import answer
from harness.helm.target import TargetCluster

_NOT_FOUND = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "NotFound", "code": 404}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.targets: dict[str, TargetCluster] = {}

    def handle_error(self, *_: Any) -> None:
        """Ignore a broken connection: the failure of that Helm is reported anyway."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    timeout = 60
    server: _Server

    def do_GET(self) -> None:
        token, _, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        target = self.server.targets.get(token)
        found = answer(target, unquote(f"/{path}"), self.headers.get("Accept", "")) if target else None
        data, content_type = found or (json.dumps(_NOT_FOUND).encode(), "application/json")
        self.send_response(200 if found else 404)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        """Keep the access log off standard error."""


@cache
def _server(_process: int) -> _Server:
    """Start this process's server. A forked worker inherits the port, but not the thread that serves it."""
    server = _Server()
    threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
    return server


@contextmanager
def serving(target: TargetCluster) -> Iterator[str]:
    """Serve a target and yield its kubeconfig. Without TLS no login is sent, so the URL holds the secret."""
    server, token = _server(getpid()), secrets.token_hex(16)
    server.targets[token] = target
    url = f"http://127.0.0.1:{server.server_address[1]}/{token}"
    try:
        yield json.dumps(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "target",
                "clusters": [{"name": "target", "cluster": {"server": url}}],
                "contexts": [{"name": "target", "context": {"cluster": "target"}}],
            }
        )
    finally:
        del server.targets[token]
