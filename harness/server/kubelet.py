"""Stands in for the kubelet while Helm waits for hooks. No container runs.

A hook's pod succeeds if what it needs exists. Helm creates nothing while it waits, so a hook that lacks
something always will: it is failed at once, where a real cluster would keep Helm until its timeout.
"""

import time
from threading import Event
from urllib.parse import quote

from harness.kube.pods import pod_of
from harness.lifecycle.needs import keys_in, needs_of
from harness.model import Manifest
from harness.model.paths import dig, dig_list
from harness.server.client import Client
from harness.server.pods import PodFault, list_objects, refusal

_LOOK_SECONDS = 0.1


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
    for need in needs_of(pod):
        url = f"/api/v1/namespaces/{hook.namespace}/{need.kind.lower()}s/{quote(need.name, safe='')}"
        reply = client.request("GET", url)
        if not reply.ok:
            return PodFault(hook.ref, need.path, f"{need.kind} {need.name!r} does not exist yet")
        if absent := sorted(need.keys.keys() - keys_in(reply.body)):
            return PodFault(hook.ref, need.path, f"{need.kind} {need.name!r} has no key {absent[0]!r}")
    return None
