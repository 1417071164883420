"""Asks a running server for its verdict on one object, and leaves nothing behind that another could meet."""

import json
import secrets
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import quote

from harness.kube.crds import CRD_GROUP
from harness.kube.schemas import root_type
from harness.kube.upgrades import as_applied, patched
from harness.model import HarnessError, Json
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.server import aliases
from harness.server.client import Address, Client, Reply
from harness.server.verdict import NOT_SERVED, Cause, Verdict, read_verdict

_DRY_RUN = "?dryRun=All&fieldValidation=Strict"
_ESTABLISH_SECONDS = 60
_CONFLICT_ATTEMPTS = 20
# Stored, these would change how the server answers or make it call out; a Namespace could not be removed.
_NEVER_STORED_GROUPS = (
    "admissionregistration.k8s.io",
    "apiregistration.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "auditregistration.k8s.io",
)
# These tie an object to the cluster that it was read from, or would keep us from deleting it.
_LIFECYCLE_FIELDS = (
    "uid",
    "resourceVersion",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "finalizers",
)
_NEVER_STORED_KINDS = ("Namespace", "ServiceCIDR")


class Judge:
    """Any number of judges, in any threads and processes, can use one server at once."""

    def __init__(self, address: Address) -> None:
        self.client = Client(address)
        self._resources: dict[str, list[Json]] = {}
        self._definitions: dict[str, Verdict] = {}

    def create(self, body: Json, crds: Iterable[Json] = (), namespace: str = "default") -> Verdict:
        """The verdict on creating an object, on a cluster that has `crds`."""
        url, prefix = self._locate(body, crds, namespace)
        if isinstance(url, Verdict):
            return url
        with self._turn(alone=False):
            return _verdict(self.client.request("POST", url + _DRY_RUN, _in_group(body, prefix)))

    def update(
        self, old: Json, new: Json, crds: Iterable[Json] = (), namespace: str = "default"
    ) -> Verdict | None:
        """The verdict on patching `old` into `new` as Helm does. None if `old` can't be stored."""
        group = dig_text(new, "apiVersion").rpartition("/")[0]
        if group in _NEVER_STORED_GROUPS or new.get("kind") in _NEVER_STORED_KINDS:
            return None
        if group == CRD_GROUP:
            own = aliases.prefix_for(secrets.token_hex())
            old, new = aliases.aliased_crd(old, own), aliases.aliased_crd(new, own)
        url, prefix = self._locate(new, crds, namespace)
        old_url = url if prefix else self._locate(old, (), namespace)[0]
        if isinstance(url, Verdict) or isinstance(old_url, Verdict):
            return None
        name = dig_text(new, "metadata", "name")
        if not name or name != dig_text(old, "metadata", "name"):
            return None
        applied = as_applied(old)
        old, new = _as_authored(old), _as_authored(_in_group(new, prefix))
        if prefix:
            old["apiVersion"] = new["apiVersion"]
        url += f"/{quote(name, safe='')}"
        with self._turn(alone=True):
            if not self.client.request("POST", old_url, old).ok:
                return None
            try:
                self._settle(old, url)
                of = root_type(self.client.address.minor, new["apiVersion"], new["kind"])
                # A controller may write a new CRD's status between our two requests.
                for _ in range(_CONFLICT_ATTEMPTS):
                    merged = patched(self.client.request("GET", url).body, applied and old, new, of)
                    reply = self.client.request("PUT", url + _DRY_RUN, merged)
                    if reply.body.get("reason") != "Conflict":
                        break
                return _verdict(reply)
            finally:
                self.client.request("DELETE", f"{url}?gracePeriodSeconds=0&propagationPolicy=Background")

    def _settle(self, stored: Json, url: str) -> None:
        """Give an object the status that it has in a working cluster, where that decides what may change."""
        if stored["apiVersion"].startswith(CRD_GROUP):
            self._establish(stored)
        elif (stored["apiVersion"], stored["kind"]) == ("v1", "PersistentVolumeClaim"):
            status = {"phase": "Bound", "capacity": dig(stored, "spec", "resources", "requests")}
            self.client.request("PATCH", f"{url}/status", {"status": status})

    def _locate(self, body: Json, crds: Iterable[Json], namespace: str) -> tuple[str | Verdict, str]:
        """The URL of the object's collection, or why there is none; and the prefix of its group."""
        api_version, kind, prefix = dig_text(body, "apiVersion"), dig_text(body, "kind"), ""
        resource = next((entry for entry in self._served(api_version) if entry["kind"] == kind), None)
        if resource is None and (crd := aliases.definition_of(body, list(crds))):
            version = api_version.rpartition("/")[2]
            prefix = aliases.prefix_for(crd.get("apiVersion"), crd.get("spec"), version)
            if alias := aliases.serving_only(crd, version, prefix):
                if prefix not in self._definitions:
                    self._definitions[prefix] = self._define(alias)
                if self._definitions[prefix].accepted:
                    spec = alias["spec"]
                    resource = {"name": spec["names"]["plural"], "namespaced": spec.get("scope") != "Cluster"}
        if resource is None:
            why = self._definitions.get(prefix)
            message = f"its CRD is refused: {why.message}" if why else f"{api_version} {kind} is not served"
            return Verdict((Cause("apiVersion", message, NOT_SERVED),)), prefix
        namespace = quote(dig_text(body, "metadata", "namespace") or namespace, safe="")
        scope = f"/namespaces/{namespace}" if resource["namespaced"] else ""
        return f"{_root(prefix + api_version)}{scope}/{resource['name']}", prefix

    def _served(self, api_version: str) -> list[Json]:
        if api_version not in self._resources:
            listed = dig_list(self.client.request("GET", _root(api_version)).body, "resources")
            self._resources[api_version] = [entry for entry in listed if "/" not in entry["name"]]
        return self._resources[api_version]

    def _define(self, crd: Json) -> Verdict:
        """Store a CRD, unless another judge has, and wait until its kind is served."""
        verdict = read_verdict(self.client.request("POST", _crds_url(crd), crd))
        if not verdict.accepted:
            return Verdict((Cause("", aliases.without_prefix(verdict.message)),))
        self._establish(crd)
        spec = crd["spec"]
        objects = f"{_root(spec['group'] + '/' + spec['versions'][0]['name'])}/{spec['names']['plural']}"
        self._await(crd, f"{objects}?limit=1", lambda reply: reply.ok)
        return Verdict()

    def _establish(self, crd: Json) -> None:
        url = f"{_crds_url(crd)}/{crd['metadata']['name']}"
        reply = self._await(crd, url, _is_established)
        # For a CRD's first seconds the server delays every create by 2 s, so we say that it is older.
        conditions = dig_list(reply.body, "status", "conditions")
        aged = [{**condition, "lastTransitionTime": "2020-01-01T00:00:00Z"} for condition in conditions]
        self.client.request("PATCH", f"{url}/status", {"status": {"conditions": aged}})

    def _await(self, crd: Json, url: str, ready: Callable[[Reply], bool]) -> Reply:
        deadline = time.monotonic() + _ESTABLISH_SECONDS
        while not ready(reply := self.client.request("GET", url)):
            if time.monotonic() > deadline:
                name = aliases.without_prefix(crd["metadata"]["name"])
                raise HarnessError(f"kube-apiserver did not serve the CRD {name} in {_ESTABLISH_SECONDS} s")
            time.sleep(0.01)
        return reply

    @contextmanager
    def _turn(self, *, alone: bool) -> Iterator[None]:
        """While an old object is stored, with its name, IP address and ports, nobody else asks."""
        assert sys.platform != "win32"
        import fcntl

        try:
            lock = (self.client.address.folder / "turn").open("a")
        except OSError:
            raise HarnessError(f"kube-apiserver 1.{self.client.address.minor} has ended") from None
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            yield


def _root(api_version: str) -> str:
    group, _, version = (quote(part, safe="").replace("..", "-") for part in api_version.rpartition("/"))
    return f"/apis/{group}/{version}" if group else f"/api/{version}"


def _crds_url(crd: Json) -> str:
    return f"{_root(dig_text(crd, 'apiVersion'))}/customresourcedefinitions"


def _is_established(reply: Reply) -> bool:
    conditions = dig_list(reply.body, "status", "conditions")
    return any(entry["type"] == "Established" and entry["status"] == "True" for entry in conditions)


def _as_authored(body: Json) -> Json:
    metadata = {
        key: value for key, value in dig_map(body, "metadata").items() if key not in _LIFECYCLE_FIELDS
    }
    return {**body, "metadata": metadata}


def _in_group(body: Json, prefix: str) -> Json:
    return {**body, "apiVersion": prefix + body["apiVersion"]} if prefix else body


def _verdict(reply: Reply) -> Verdict:
    if reply.status in (401, 429, 503, 504):
        raise HarnessError(f"kube-apiserver gave no verdict: {reply.body.get('message')}")
    return read_verdict(reply._replace(body=json.loads(aliases.without_prefix(json.dumps(reply.body)))))
