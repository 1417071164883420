"""Asks a running API server whether it accepts one object, and leaves nothing stored behind."""

import json
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from urllib.parse import quote

from harness.kube.crds import CRD_GROUP
from harness.kube.schemas import root_type
from harness.lifecycle.merge import as_applied, patched
from harness.model import HarnessError, Json
from harness.model.paths import dig_text
from harness.server import aliases
from harness.server.client import Address, Client, Reply
from harness.server.objects import (
    as_authored,
    bind_claim,
    collection_url,
    crds_url,
    served_kinds,
    wait_until_served,
)
from harness.server.verdict import NOT_SERVED, Cause, Verdict, read_verdict

_DRY_RUN = "?dryRun=All&fieldValidation=Strict"
_AS_HELM = "fieldManager=helm"
_CONFLICT_ATTEMPTS = 20
# Stored, these would change how the server answers or make it call out; a Namespace could not be removed.
_NEVER_STORED_GROUPS = (
    "admissionregistration.k8s.io",
    "apiregistration.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "auditregistration.k8s.io",
)
_NEVER_STORED_KINDS = ("Namespace", "ServiceCIDR")


class Judge:
    """Submits objects to one API server, which any number of threads and processes can share.

    With `apply`, an object is sent as Helm 4 sends it, by server-side apply. Otherwise it is created and
    patched as Helm 3 does.
    """

    def __init__(self, address: Address) -> None:
        self.client = Client(address)
        self._served = cache(partial(served_kinds, self.client))
        self._definitions: dict[str, Verdict] = {}

    def create(
        self, body: Json, crds: Iterable[Json] = (), namespace: str = "default", *, apply: bool = False
    ) -> Verdict:
        """Return the verdict on creating an object, on a cluster that has `crds`."""
        url, prefix = self._locate(body, crds, namespace)
        if isinstance(url, Verdict):
            return url
        body, name = _in_group(body, prefix), quote(dig_text(body, "metadata", "name"), safe="")
        with self._turn(alone=False):
            # To apply an object that Kubernetes has made would be to update it.
            if apply and name and self.client.request("GET", f"{url}/{name}").status == 404:
                return _verdict(self.client.request("PATCH", f"{url}/{name}{_DRY_RUN}&{_AS_HELM}", body))
            return _verdict(self.client.request("POST", url + _DRY_RUN, body))

    def update(
        self,
        old: Json,
        new: Json,
        crds: Iterable[Json] = (),
        namespace: str = "default",
        *,
        apply: bool = False,
    ) -> Verdict | None:
        """Return the verdict on upgrading `old` to `new`, or None if `old` can't be stored."""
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
        old, new = as_authored(old), as_authored(_in_group(new, prefix))
        if prefix:
            old["apiVersion"] = new["apiVersion"]
        # Of an object that was read from a cluster, we can't tell which fields Helm owns.
        apply = apply and bool(applied)
        step = f"/{quote(name, safe='')}"
        url += step
        with self._turn(alone=True):
            if self.client.request("GET", url).ok:
                return None
            method, target = ("PATCH", f"{old_url}{step}?{_AS_HELM}") if apply else ("POST", old_url)
            if not self.client.request(method, target, old).ok:
                return None
            try:
                self._settle(old, url)
                if apply:
                    return _verdict(self.client.request("PATCH", f"{url}{_DRY_RUN}&{_AS_HELM}", new))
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
            wait_until_served(self.client, stored)
        elif (stored["apiVersion"], stored["kind"]) == ("v1", "PersistentVolumeClaim"):
            bind_claim(self.client, url, stored)

    def _locate(self, body: Json, crds: Iterable[Json], namespace: str) -> tuple[str | Verdict, str]:
        """Return the URL of the object's collection, or why there is none; and the prefix of its group."""
        api_version, kind, prefix = dig_text(body, "apiVersion"), dig_text(body, "kind"), ""
        resource = self._served(api_version).get(kind)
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
        namespace = dig_text(body, "metadata", "namespace") or namespace
        return collection_url(prefix + api_version, resource, namespace), prefix

    def _define(self, crd: Json) -> Verdict:
        """Store a CRD, unless another judge has, and wait until its kind is served."""
        verdict = read_verdict(self.client.request("POST", crds_url(crd), crd))
        if not verdict.accepted:
            return Verdict((Cause("", aliases.without_prefix(verdict.message)),))
        wait_until_served(self.client, crd)
        return Verdict()

    @contextmanager
    def _turn(self, *, alone: bool) -> Iterator[None]:
        """Keep other judges waiting while an old object holds its name, IP address and ports."""
        assert sys.platform != "win32"
        import fcntl

        try:
            lock = (self.client.address.folder / "turn").open("a")
        except OSError:
            raise HarnessError(f"kube-apiserver 1.{self.client.address.minor} has ended") from None
        with lock:
            fcntl.flock(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            yield


def _in_group(body: Json, prefix: str) -> Json:
    return {**body, "apiVersion": prefix + body["apiVersion"]} if prefix else body


def _verdict(reply: Reply) -> Verdict:
    if reply.status in (401, 429, 503, 504):
        raise HarnessError(f"kube-apiserver gave no verdict: {reply.body.get('message')}")
    return read_verdict(reply._replace(body=json.loads(aliases.without_prefix(json.dumps(reply.body)))))
