"""Speaks HTTPS to our own server, trusting only its certificate. `http.client` reads no proxy settings."""

import http.client
import json
import os
import ssl
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from harness.model import HarnessError, Json
from harness.server.builds import CERTIFICATE_FILE

REQUEST_SECONDS = 90


@dataclass(frozen=True)
class Address:
    """Holds all that is needed to reach a running server. It can be handed to another process."""

    minor: int
    port: int
    folder: Path
    token: str = field(repr=False)


class Reply(NamedTuple):
    status: int
    body: Json
    warnings: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.status < 300


class Client:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._connections: dict[tuple[int, int], http.client.HTTPSConnection] = {}

    def request(self, method: str, path: str, body: Any = None, accept: str = "application/json") -> Reply:
        """Send a request. A PATCH is a server-side apply if it names a field manager, else a merge patch."""
        patch = "apply-patch+yaml" if "fieldManager=" in path else "merge-patch+json"
        headers = {
            "Authorization": f"Bearer {self.address.token}",
            "Content-Type": f"application/{patch if method == 'PATCH' else 'json'}",
            "Accept": accept,
        }
        data = None if body is None else json.dumps(body).encode()
        # A connection is not shared with another thread, nor with a forked process.
        owner = os.getpid(), threading.get_ident()
        reused = self._connections.pop(owner, None)
        connection = reused
        try:
            connection = reused or self._connect()
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            text = response.read()
        except (OSError, http.client.HTTPException) as error:
            if connection:
                connection.close()
            if reused and not isinstance(error, TimeoutError):
                return self.request(method, path, body, accept)
            if (
                isinstance(error, http.client.RemoteDisconnected)
                and body
                and self.request("GET", "/version").ok
            ):
                return Reply(500, {"message": "its handler crashes on this object"})
            raise HarnessError(f"kube-apiserver 1.{self.address.minor} does not answer: {error}") from None
        self._connections[owner] = connection
        return Reply(response.status, _as_json(text), tuple(response.headers.get_all("Warning", ())))

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _connect(self) -> http.client.HTTPSConnection:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.address.folder / CERTIFICATE_FILE)
        return http.client.HTTPSConnection(
            "127.0.0.1", self.address.port, context=context, timeout=REQUEST_SECONDS
        )


def _as_json(text: bytes) -> Json:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    return value if isinstance(value, dict) else {"message": text.decode(errors="replace").strip()}
