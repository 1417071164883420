"""Finds the workloads whose pods the control plane refuses.

It submits, as a dry run, the pod that the workload's controller would. That needs no waiting for a
controller's retries, and also answers for those that make no pod here: DaemonSets, CronJobs, and rolling
updates, which wait for a pod to be ready.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.pods import pod_of
from harness.model import FieldPath, Json, Manifest, ObjectRef
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.server.client import Client
from harness.server.objects import api_url

_WORKLOADS = (
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "ReplicaSet"),
    ("v1", "ReplicationController"),
    ("batch/v1", "Job"),
    ("batch/v1", "CronJob"),
    ("batch/v1beta1", "CronJob"),
)
_CONTROLLER_SECONDS = 10
_QUOTA_LOOKS = 4
_LOOK_SECONDS = 0.1
# A controller has yet to do its part.
NOT_YET = ("status unknown for quota", 'serviceaccount "default" not found', "No API token found")


class PodFault(NamedTuple):
    """Says why the pods of a stored object can't be created, or can't start."""

    owner: ObjectRef
    path: FieldPath
    """This path leads to the field at fault, or to the pod's spec."""
    message: str


def list_objects(client: Client, api_version: str, kind: str, query: str = "") -> list[Manifest]:
    """Return the stored objects of a built-in kind with a regular plural, in all namespaces."""
    items = dig_list(client.request("GET", f"{api_url(api_version)}/{kind.lower()}s{query}").body, "items")
    return [Manifest({**item, "apiVersion": api_version, "kind": kind}) for item in items]


def refused_workloads(client: Client, release_name: str) -> Iterator[PodFault]:
    """Yield a fault for each workload of the release that wants pods and can't have them."""
    has_quotas = bool(list_objects(client, "v1", "ResourceQuota"))
    listed = {
        each.body["metadata"]["uid"]: each for kind in _WORKLOADS for each in list_objects(client, *kind)
    }
    for workload in listed.values():
        is_ours = workload.annotations.get("meta.helm.sh/release-name") == release_name
        is_made = dig(workload.body, "metadata", "ownerReferences")  # A ReplicaSet copies the annotation.
        if is_ours and not is_made and (fault := refusal(client, workload, has_quotas)):
            yield fault


def refusal(client: Client, workload: Manifest, has_quotas: bool = False) -> PodFault | None:
    """Return why the workload's next pod is refused. With quotas, wait until it has all that fit."""
    spec = workload.body["spec"]
    if spec.get("suspend") or 0 in (spec.get("replicas"), spec.get("parallelism")):
        return None
    deadline, over_quota = time.monotonic() + _CONTROLLER_SECONDS, 0
    while time.monotonic() < deadline:
        fault = _dry_run(client, workload)
        if fault and "exceeded quota" in fault.message:
            if _has_its_pods(client, workload):
                return None
            # A quota counts a pod just before it is stored, and a moment after it is gone.
            over_quota += 1
            if over_quota == _QUOTA_LOOKS:
                return fault
        elif fault and not any(text in fault.message for text in NOT_YET):
            return fault
        elif not fault and (
            not has_quotas or workload.kind in ("DaemonSet", "CronJob") or _has_its_pods(client, workload)
        ):
            return None
        time.sleep(_LOOK_SECONDS)
    return None


def _has_its_pods(client: Client, workload: Manifest) -> bool:
    """Tell whether the controller has made the pods that it makes before any is ready."""
    url = f"{api_url(workload.api_version)}/namespaces/{workload.namespace}/{workload.kind.lower()}s"
    status = dig_map(client.request("GET", f"{url}/{workload.name}").body, "status")
    wanted = 1 if workload.kind == "StatefulSet" else workload.body["spec"].get("replicas", 1)
    return bool(sum(status.get(count, 0) for count in ("replicas", "active", "succeeded")) >= wanted)


def _dry_run(client: Client, workload: Manifest) -> PodFault | None:
    for path, plural, body in _submissions(workload):
        url = f"/api/v1/namespaces/{workload.namespace}/{plural}?dryRun=All"
        reply = client.request("POST", url, body)
        if not reply.ok and reply.body.get("reason") != "AlreadyExists":
            # The pod's name is made up, and would differ from run to run.
            message = dig_text(reply.body, "message")
            return PodFault(workload.ref, path, message.partition(": ")[2] or message)
    return None


def _submissions(workload: Manifest) -> Iterator[tuple[FieldPath, str, Json]]:
    """Yield what the controller creates for one pod: where its template is, its resource, and itself."""
    pod = pod_of(workload)
    assert pod
    annotations = dig_map(workload.body, *pod.path, "metadata", "annotations")
    metadata, spec = {"generateName": "pod-", "labels": pod.labels, "annotations": annotations}, pod.spec
    if workload.kind == "StatefulSet":
        claims = dig_list(workload.body, "spec", "volumeClaimTemplates")
        names = [dig_text(claim, "metadata", "name") for claim in claims]
        for index, claim in enumerate(claims):
            body = {"metadata": {"name": f"{names[index]}-{workload.name}-0"}, "spec": claim.get("spec")}
            yield ("spec", "volumeClaimTemplates", index, "spec"), "persistentvolumeclaims", body
        volumes = [volume for volume in dig_list(spec, "volumes") if volume.get("name") not in names]
        volumes += [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in names]
        service = workload.body["spec"].get("serviceName")
        spec = {**spec, "volumes": volumes, "hostname": f"{workload.name}-0", "subdomain": service}
        metadata["labels"] = {**pod.labels, "controller-revision-hash": f"{workload.name}-0123456789"}
    yield (*pod.path, "spec"), "pods", {"metadata": metadata, "spec": spec}
