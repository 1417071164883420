"""Stands in for the kubelet while Helm waits for hooks. No container runs.

A hook's pod succeeds if what it needs exists. Helm creates nothing while it waits, so a hook that lacks
something always will: it is failed at once, where a real cluster would keep Helm until its timeout.
"""

import time
from collections.abc import Iterator
from threading import Event
from typing import NamedTuple
from urllib.parse import quote

from harness.kube.pods import Pod, pod_of
from harness.model import FieldPath, Manifest
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.server.client import Client
from harness.server.pods import PodFault, list_objects, refusal

_LOOK_SECONDS = 0.1
# The kind that is needed, the path to the map that names it, and the field with the name.
_Fields = tuple[tuple[str, tuple[str, ...], str], ...]
_VOLUME_NEEDS: _Fields = (
    ("ConfigMap", ("configMap",), "name"),
    ("Secret", ("secret",), "secretName"),
    ("ConfigMap", ("projected", "sources", "*", "configMap"), "name"),
    ("Secret", ("projected", "sources", "*", "secret"), "name"),
    ("PersistentVolumeClaim", ("persistentVolumeClaim",), "claimName"),
)
_CONTAINER_NEEDS: _Fields = (
    ("ConfigMap", ("env", "*", "valueFrom", "configMapKeyRef"), "name"),
    ("Secret", ("env", "*", "valueFrom", "secretKeyRef"), "name"),
    ("ConfigMap", ("envFrom", "*", "configMapRef"), "name"),
    ("Secret", ("envFrom", "*", "secretRef"), "name"),
)
# Controllers supply these a moment after the namespace or the Secret is made.
_ROOT_CERTIFICATE = ("ConfigMap", "kube-root-ca.crt")
_TOKEN_KEYS = {"kubernetes.io/service-account-token": ("token", "ca.crt", "namespace")}


class _Need(NamedTuple):
    path: FieldPath
    kind: str
    name: str
    keys: list[str]


def run_hooks(client: Client, helm_ended: Event) -> PodFault | None:
    """Finish hooks' pods until Helm ends, and return the fault of a hook that can never start."""
    first = None
    while not helm_ended.wait(_LOOK_SECONDS):
        pods = list_objects(client, "v1", "Pod", "?fieldSelector=status.phase%3DPending")
        for pod in pods:
            if pod.hooks and not dig(pod.body, "metadata", "ownerReferences"):
                fault = _unmet_need(client, pod)
                _end_pod(client, pod, "Failed" if fault else "Succeeded")
                first = first or fault
        for job in list_objects(client, "batch/v1", "Job"):
            if job.hooks and not _has_ended(job):
                fault = _run_job(client, job, pods)
                first = first or fault
    return first


def _run_job(client: Client, job: Manifest, pending: list[Manifest]) -> PodFault | None:
    uid, spec = job.body["metadata"]["uid"], job.body["spec"]
    pods = [pod for pod in pending if dig(pod.body, "metadata", "ownerReferences", 0, "uid") == uid]
    if spec.get("suspend"):
        fault: PodFault | None = PodFault(job.ref, ("spec", "suspend"), "it is suspended")
    elif spec.get("parallelism") == 0 and spec.get("completions") != 0:
        fault = PodFault(job.ref, ("spec", "parallelism"), "its parallelism is 0")
    elif pods:
        fault = _unmet_need(client, job)
    else:
        has_run = any(dig(job.body, "status", count) for count in ("active", "succeeded"))
        fault = None if has_run else refusal(client, job)
    if fault:
        _fail_job(client, job)
    for pod in () if fault else pods:
        _end_pod(client, pod, "Succeeded")
    return fault


def _has_ended(job: Manifest) -> bool:
    conditions = dig_list(job.body, "status", "conditions")
    return any(each["type"] in ("Complete", "Failed") and each["status"] == "True" for each in conditions)


def _end_pod(client: Client, pod: Manifest, phase: str) -> None:
    url = f"/api/v1/namespaces/{pod.namespace}/pods/{pod.name}/status"
    client.request("PATCH", url, {"status": {"phase": phase}})


def _fail_job(client: Client, job: Manifest) -> None:
    conditions = [
        {"type": name, "status": "True", "reason": "CannotStart"} for name in ("FailureTarget", "Failed")
    ]
    started = dig(job.body, "status", "startTime") or time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    status = {"conditions": conditions, "startTime": started, "active": 0, "uncountedTerminatedPods": None}
    url = f"/apis/batch/v1/namespaces/{job.namespace}/jobs/{job.name}/status"
    client.request("PATCH", url, {"status": status})


def _unmet_need(client: Client, hook: Manifest) -> PodFault | None:
    pod = pod_of(hook)
    assert pod
    for need in _needs(pod):
        url = f"/api/v1/namespaces/{hook.namespace}/{need.kind.lower()}s/{quote(need.name, safe='')}"
        reply = client.request("GET", url)
        if not reply.ok:
            return PodFault(hook.ref, need.path, f"{need.kind} {need.name!r} does not exist yet")
        present = {*dig_map(reply.body, "data"), *dig_map(reply.body, "binaryData")}
        present.update(_TOKEN_KEYS.get(dig_text(reply.body, "type"), ()))
        if absent := [key for key in need.keys if key not in present]:
            return PodFault(hook.ref, need.path, f"{need.kind} {need.name!r} has no key {absent[0]!r}")
    return None


def _needs(pod: Pod) -> Iterator[_Need]:
    # The kubelet leaves alone a volume that no container uses.
    used = {
        dig_text(mount, "name")
        for container in pod.containers
        for field in ("volumeMounts", "volumeDevices")
        for mount in dig_list(container.body, field)
    }
    places = [(path, body, _CONTAINER_NEEDS) for path, body in pod.containers]
    for path, volume in select(pod.spec, "volumes", "*", at=(*pod.path, "spec")):
        # The scheduler, though, waits for every claim.
        if volume["name"] in used or "persistentVolumeClaim" in volume:
            places.append((path, volume, _VOLUME_NEEDS))
    for at, body, fields in places:
        for kind, steps, field in fields:
            for path, holder in select(body, *steps, at=at):
                name = dig_text(holder, field)
                if not holder.get("optional") and (kind, name) != _ROOT_CERTIFICATE:
                    keys = [each["key"] for each in (holder, *dig_list(holder, "items")) if "key" in each]
                    yield _Need((*path, field), kind, name, keys)
