"""Saves all that a control plane stores and puts it back, straight in etcd.

Deleting through the API would wait for finalizers and controllers, and would not undo a change to an object
that Kubernetes made. The API server and the controllers watch etcd, so they follow.
"""

import base64
import http.client
import json
import socket
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness.model import HarnessError, Json
from harness.server.builds import ETCD_SOCKET
from harness.server.client import REQUEST_SECONDS

_EVERYTHING = {
    "key": base64.b64encode(b"/registry/").decode(),
    "range_end": base64.b64encode(b"/registry0").decode(),
}
_WRITES_A_TRANSACTION = 128
_QUIET_SECONDS = 0.08
_MOST_ROUNDS = 50


class Backup(NamedTuple):
    revision: int
    values: dict[str, str]
    """Keys and values stay in base64, as etcd sends them."""


class Etcd(http.client.HTTPConnection):
    """Speaks JSON to etcd, over the socket in a server's private folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__("localhost")
        self._path = folder / ETCD_SOCKET

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(REQUEST_SECONDS)
        # A socket's path may have only about 100 bytes, which a long TMPDIR exceeds.
        with tempfile.TemporaryDirectory(dir="/tmp") as short:
            (link := Path(short, "etcd")).symlink_to(self._path)
            self.sock.connect(str(link))

    def backup(self) -> Backup:
        self.wait_until_quiet()
        reply = self._call("range", _EVERYTHING)
        return Backup(int(reply["header"]["revision"]), {each["key"]: each["value"] for each in reply["kvs"]})

    def restore(self, backup: Backup) -> set[str]:
        """Put the backup in place, and return the keys that differed from it."""
        differing: set[str] = set()
        # A controller that hasn't seen a deletion yet may write once more.
        for _ in range(_MOST_ROUNDS):
            listed = self._call("range", {**_EVERYTHING, "keys_only": True})["kvs"]
            revisions = {each["key"]: int(each["mod_revision"]) for each in listed}
            extra = revisions.keys() - backup.values.keys()
            changed = [
                key
                for key, value in backup.values.items()
                if key not in revisions or (revisions[key] > backup.revision and self._get(key) != value)
            ]
            deletions = [{"request_delete_range": {"key": key}} for key in extra]
            for start in range(0, len(deletions), _WRITES_A_TRANSACTION):
                self._call("txn", {"success": deletions[start : start + _WRITES_A_TRANSACTION]})
            for key in changed:
                self._call("put", {"key": key, "value": backup.values[key]})
            differing.update(base64.b64decode(key).decode() for key in (*extra, *changed))
            if not extra:
                return differing
            self.wait_until_quiet()
        raise HarnessError("the control plane keeps writing objects of an earlier rehearsal")

    def wait_until_quiet(self) -> None:
        """Return once nothing has been written for a moment, or after a few seconds of constant writing."""
        before = None
        for _ in range(_MOST_ROUNDS):
            revision = self._call("range", {"key": _EVERYTHING["key"]})["header"]["revision"]
            if revision == before:
                return
            before = revision
            time.sleep(_QUIET_SECONDS)

    def _get(self, key: str) -> str | None:
        return next((each["value"] for each in self._call("range", {"key": key}).get("kvs", ())), None)

    def _call(self, method: str, body: Json) -> Json:
        try:
            self.request("POST", f"/v3/kv/{method}", json.dumps(body))
            reply: Json = json.load(self.getresponse())
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise HarnessError(f"etcd does not answer: {error}") from None
        if "header" not in reply:
            raise HarnessError(f"etcd refuses a request: {reply.get('message')}")
        return reply
