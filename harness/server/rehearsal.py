"""Runs the real `helm install` and `helm upgrade` on a control plane that has no nodes.

with Server(34, rehearsing=True) as server, rehearsal(server.address, helm, cluster) as release:
    installed = release.install(old_chart)
    upgraded = release.upgrade(new_chart)
"""

import re
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event
from typing import NamedTuple

from filelock import FileLock

from harness.helm.program import Helm, limits
from harness.helm.stderr import error_message
from harness.helm.template import scratch_folder, values_flags
from harness.kube.crds import crd_resources
from harness.model import Cluster
from harness.model.paths import dig_list, dig_text
from harness.model.values import LoadedValues
from harness.server.builds import KUBECONFIG_FILE
from harness.server.client import Address, Client
from harness.server.etcd import Backup, Etcd
from harness.server.kubelet import run_hooks
from harness.server.objects import bind_claim, wait_for, wait_until_served
from harness.server.pods import NOT_YET, PodFault, list_objects, refused_workloads
from harness.server.provision import ApiKind, create_declared, create_namespace, create_placeholder_crds
from harness.system.processes import ProcessStopped
from harness.system.store import Store, digest

_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"
_POLICY_BINDINGS = "validatingadmissionpolicybindings"
_POLICY_REFRESH_SECONDS = 1.2  # The server rereads admission policies once a second.
_FIRST_TO_SKIP_SCHEMAS = (3, 16)
_UNMAPPED = re.compile(r'no matches for kind "(\w+)" in version "(\S+)"')
# Helm failed for what only a rehearsal lacks, so a real cluster may do better.
_OUR_LIMITS = {
    "conversion webhook for": "it needs a CRD's conversion webhook",
    "the server is currently unable to handle the request": "it needs an APIService that no pod serves",
    "context deadline exceeded": "Helm waited for something that only a working cluster does",
    "timed out waiting for the condition": "Helm waited for something that only a working cluster does",
}


class StepResult(NamedTuple):
    """Says how one `helm install` or `helm upgrade` went."""

    failure: str | None = None
    """If Helm failed, this is its message."""
    stuck_hook: PodFault | None = None
    """If Helm failed because a hook could never start, this describes that hook."""
    refused_pods: tuple[PodFault, ...] = ()
    """These workloads get no pods although Helm succeeded."""
    undecided: str | None = None
    """If the failure says nothing about a real cluster, this says why."""


class _Start(NamedTuple):
    """Holds a control plane's state before a release."""

    backup: Backup
    served: list[str]
    notes: list[str]


class Rehearsal:
    """Installs and upgrades one release. `client` reads what the steps have left on the server."""

    def __init__(self, client: Client, etcd: Etcd, helm: Helm, namespace: str, name: str) -> None:
        self.client = client
        self.notes: list[str] = []
        self._etcd = etcd
        self._helm = helm
        self._namespace = namespace
        self._name = name

    def install(self, chart: Path, values: LoadedValues | None = None) -> StepResult:
        return self._step("install", chart, values or LoadedValues(), "--replace")

    def upgrade(self, chart: Path, values: LoadedValues | None = None) -> StepResult:
        """Upgrade the installed release, once the cluster is as it would be some time after the install."""
        self._etcd.wait_until_quiet()
        for claim in list_objects(self.client, "v1", "PersistentVolumeClaim"):
            url = f"/api/v1/namespaces/{claim.namespace}/persistentvolumeclaims/{claim.name}"
            bind_claim(self.client, url, claim.body)
        if self.client.request("GET", f"/apis/admissionregistration.k8s.io/v1/{_POLICY_BINDINGS}").body.get(
            "items"
        ):
            time.sleep(_POLICY_REFRESH_SECONDS)
        # Without the flag, an upgrade that is given no values takes those of the install.
        return self._step("upgrade", chart, values or LoadedValues(), "--reset-values")

    def _step(self, command: str, chart: Path, values: LoadedValues, flag: str) -> StepResult:
        """Run Helm, and once more if it was quicker than a controller, which is chance and no fault."""
        result = self._run_helm(command, chart, values, flag)
        if result.failure and self._lost_a_race(result.failure):
            result = self._run_helm(command, chart, values, flag)
            if any(text in (result.failure or "") for text in ("already exists", *NOT_YET)):
                return result._replace(undecided="Helm was quicker than a controller")
        return result

    def _lost_a_race(self, failure: str) -> bool:
        unmapped = _UNMAPPED.search(failure)
        if not unmapped and not any(text in failure for text in NOT_YET):
            return False
        self._etcd.wait_until_quiet()
        if unmapped is None:
            return True
        # Helm 4 doesn't wait for the kinds of crds/ to be served.
        kind, api_version = unmapped.groups()
        for crd in list_objects(self.client, "apiextensions.k8s.io/v1", "CustomResourceDefinition"):
            if any((each.kind, each.api_version) == (kind, api_version) for each in crd_resources(crd.body)):
                return wait_until_served(self.client, crd.body)
        return False

    def _run_helm(self, command: str, chart: Path, values: LoadedValues, flag: str) -> StepResult:
        arguments = [command, f"--namespace={self._namespace}", f"--timeout={limits().seconds / 2}s", flag]
        # The render has checked the values, and a schema's `$ref` would make Helm connect elsewhere.
        arguments += ["--skip-schema-validation"] * (self._helm.numbers >= _FIRST_TO_SKIP_SCHEMAS)
        environment = {"KUBECONFIG": str(self.client.address.folder / KUBECONFIG_FILE), "HELM_QPS": "1000"}
        ended = Event()
        with scratch_folder() as folder, ThreadPoolExecutor(1) as thread:
            arguments += [*values_flags(values, folder), "--", self._name, str(chart.absolute())]
            try:
                kubelet = thread.submit(run_hooks, self.client, ended)
                done = self._helm.run(arguments, folder, environment)
            except ProcessStopped as stopped:
                return StepResult(f"Helm {stopped}", undecided=f"Helm {stopped}")
            finally:
                ended.set()
        stuck = kubelet.result()
        if not done.status:
            return StepResult(refused_pods=tuple(refused_workloads(self.client, self._name)))
        failure = error_message(done.stderr)
        return StepResult(failure, stuck, undecided=None if stuck else self._our_limit(failure))

    def _our_limit(self, failure: str) -> str | None:
        # Most cases are in `default` only because nobody named a namespace.
        if self._namespace == "default" and re.search(
            r"exceeded quota: \S+ requested: \S*services=", failure
        ):
            return "the quota also counts the Service `kubernetes` of the namespace default"
        return next((why for text, why in _OUR_LIMITS.items() if text in failure), None)


@contextmanager
def rehearsal(
    address: Address,
    helm: Helm,
    cluster: Cluster,
    namespace: str = "default",
    release_name: str = "r",
    assumed_kinds: Iterable[ApiKind] = (),
) -> Iterator[Rehearsal]:
    """Lock the control plane, reset it to the declared cluster, and yield a Rehearsal on it.

    Rehearsals in any threads and processes take turns.
    """
    with (
        FileLock(address.folder / "turn"),
        closing(Client(address)) as client,
        closing(Etcd(address.folder)) as etcd,
    ):
        release = Rehearsal(client, etcd, helm, namespace, release_name)
        release.notes += _reset(client, etcd, cluster, namespace)
        create_namespace(client, namespace)
        create_placeholder_crds(client, assumed_kinds)
        yield release


def _reset(client: Client, etcd: Etcd, cluster: Cluster, namespace: str) -> list[str]:
    """Reset the control plane to the declared cluster, which is created once and then restored."""
    starts = Store(client.address.folder / "starts")
    bare = starts.fetch("bare", lambda: _Start(etcd.backup(), _served(client), []))
    declared = [each.text or each.body for each in (*cluster.crds, *cluster.objects)]

    def create() -> _Start:
        _restore(client, etcd, bare)
        notes = list(create_declared(client, cluster, namespace))
        if any(each.kind.endswith("AdmissionPolicyBinding") for each in cluster.objects):
            time.sleep(_POLICY_REFRESH_SECONDS)
        return _Start(etcd.backup(), _served(client), notes)

    key = digest(declared, cluster.api_versions, cluster.objects and namespace)
    start = starts.fetch(key, create) if declared or cluster.api_versions else bare
    _restore(client, etcd, start)
    return start.notes


def _restore(client: Client, etcd: Etcd, start: _Start) -> None:
    keys = etcd.restore(start.backup)
    if any(key.startswith(f"/registry/{_POLICY_BINDINGS}/") for key in keys):
        time.sleep(_POLICY_REFRESH_SECONDS)
    wait_for(lambda: _served(client) == start.served, "forget the kinds of an earlier rehearsal")


def _served(client: Client) -> list[str]:
    """Return what discovery lists: each resource, or before Kubernetes 1.30 each group and version."""
    listing = client.request("GET", "/apis", accept=_DISCOVERY).body
    return sorted(
        [version["groupVersion"] for group in dig_list(listing, "groups") for version in group["versions"]]
        + [
            f"{dig_text(group, 'metadata', 'name')}/{version['version']}/{resource['resource']}"
            for group in dig_list(listing, "items")
            for version in dig_list(group, "versions")
            for resource in dig_list(version, "resources")
        ]
    )
