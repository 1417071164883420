"""Fills in the defaults that depend on other fields. Each function gets a copy whose children are done."""

import base64
from collections.abc import Callable

from harness.kube.images import image_fault, parse_image
from harness.model import Json
from harness.model.paths import dig, dig_map

Filler = Callable[[Json, int], None]
COMPUTED: dict[str, Filler] = {}


def _fills(*types: str) -> Callable[[Filler], Filler]:
    def register(filler: Filler) -> Filler:
        COMPUTED.update(dict.fromkeys(types, filler))
        return filler

    return register


def _pull_policy(reference: str) -> str:
    image = parse_image(reference)
    latest = image.tag == "latest" or not (image.tag or image.digest)
    return "Always" if latest and reference and not image_fault(reference) else "IfNotPresent"


@_fills("core.Container", "core.EphemeralContainer")
def _container(container: Json, minor: int) -> None:
    if "imagePullPolicy" not in container:
        container["imagePullPolicy"] = _pull_policy(container.get("image", ""))
    if container.get("lifecycle", {}).keys() == {"stopSignal"}:
        del container["lifecycle"]


@_fills("core.SecurityContext")
def _security_context(context: Json, minor: int) -> None:
    if minor < 33 and "procMount" in context:
        context["procMount"] = "Default"


@_fills("core.ImageVolumeSource")
def _image_volume(source: Json, minor: int) -> None:
    source.setdefault("pullPolicy", _pull_policy(source.get("reference", "")))


@_fills("core.Volume")
def _volume(volume: Json, minor: int) -> None:
    if volume.keys() <= {"name"}:
        volume["emptyDir"] = {}


def _containers(spec: Json) -> list[Json]:
    return [*spec.get("containers", ()), *spec.get("initContainers", ())]


def _host_ports(spec: Json) -> None:
    if spec.get("hostNetwork"):
        for port in (port for container in _containers(spec) for port in container.get("ports", ())):
            if port.get("containerPort"):
                port.setdefault("hostPort", port["containerPort"])


@_fills("core.PodSpec")
def _pod_spec(spec: Json, minor: int) -> None:
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccount"] = spec["serviceAccountName"] = account
    if minor < 28:
        _host_ports(spec)


@_fills("core.Pod")
def _pod(pod: Json, minor: int) -> None:
    spec = pod["spec"]
    spec.setdefault("enableServiceLinks", True)
    _host_ports(spec)
    for resources in (container["resources"] for container in _containers(spec)):
        if "limits" in resources:
            resources["requests"] = resources["limits"] | resources.get("requests", {})


def _copy_template_labels(owner: Json, into: Json, field: str) -> None:
    if labels := dig(owner, "spec", "template", "metadata", "labels"):
        into.setdefault(field, dict(labels))


@_fills("core.ReplicationController")
def _replication_controller(controller: Json, minor: int) -> None:
    _copy_template_labels(controller, controller["metadata"], "labels")
    _copy_template_labels(controller, controller["spec"], "selector")


def _rolling(strategy: Json, **defaults: object) -> None:
    if strategy["type"] == "RollingUpdate":
        strategy["rollingUpdate"] = defaults | strategy.get("rollingUpdate", {})


@_fills("apps.DeploymentStrategy")
def _deployment_strategy(strategy: Json, minor: int) -> None:
    _rolling(strategy, maxSurge="25%", maxUnavailable="25%")


@_fills("apps.DaemonSetUpdateStrategy")
def _daemon_set_strategy(strategy: Json, minor: int) -> None:
    _rolling(strategy, maxUnavailable=1, **({"maxSurge": 0} if minor >= 22 else {}))


@_fills("apps.StatefulSetUpdateStrategy")
def _stateful_set_strategy(strategy: Json, minor: int) -> None:
    if "type" not in strategy or "rollingUpdate" in strategy:
        strategy.setdefault("type", "RollingUpdate")
        _rolling(strategy, partition=0)


@_fills("apps.StatefulSetSpec")
def _stateful_set(spec: Json, minor: int) -> None:
    for claim in spec.get("volumeClaimTemplates", ()):
        claim.pop("apiVersion", None)
        claim.pop("kind", None)
        claim.setdefault("status", {}).setdefault("phase", "Pending")


@_fills("batch.Job")
def _job(job: Json, minor: int) -> None:
    spec = job["spec"]
    if "parallelism" not in spec:
        spec["parallelism"] = 1
        spec.setdefault("completions", 1)
    spec.setdefault("backoffLimit", 2**31 - 1 if "backoffLimitPerIndex" in spec and minor >= 28 else 6)
    if minor >= 22:
        spec.setdefault("completionMode", "NonIndexed")
        spec.setdefault("suspend", False)
    if minor >= 29:
        spec.setdefault("manualSelector", False)
        spec.setdefault(
            "podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed"
        )
    _copy_template_labels(job, job["metadata"], "labels")


@_fills("core.ServicePort")
def _service_port(port: Json, minor: int) -> None:
    if "port" in port:
        port.setdefault("targetPort", port["port"])


@_fills("core.ServiceSpec")
def _service(spec: Json, minor: int) -> None:
    kind = spec["type"]
    if spec["sessionAffinity"] == "None":
        spec.pop("sessionAffinityConfig", None)
    elif spec["sessionAffinity"] == "ClientIP":
        client = spec.setdefault("sessionAffinityConfig", {}).setdefault("clientIP", {})
        client.setdefault("timeoutSeconds", 10800)
    if is_externally_accessible(spec, minor):
        spec.setdefault("externalTrafficPolicy", "Cluster")
    if minor >= 22 and kind == "LoadBalancer":
        spec.setdefault("allocateLoadBalancerNodePorts", True)
    if minor >= 22 and kind != "ExternalName":
        spec.setdefault("internalTrafficPolicy", "Cluster")
    if minor >= 20 and "clusterIP" in spec:
        spec.setdefault("clusterIPs", [spec["clusterIP"]])


def is_externally_accessible(service_spec: Json, minor: int) -> bool:
    by_address = minor >= 29 and service_spec["type"] == "ClusterIP" and "externalIPs" in service_spec
    return by_address or service_spec["type"] in ("NodePort", "LoadBalancer")


@_fills("core.Secret")
def _secret(secret: Json, minor: int) -> None:
    for key, text in secret.pop("stringData", {}).items():
        secret.setdefault("data", {})[key] = base64.b64encode(text.encode(errors="replace")).decode()


@_fills("core.LimitRangeItem")
def _limit_range_item(item: Json, minor: int) -> None:
    if item.get("type") == "Container":
        if default := item.get("max", {}) | item.get("default", {}):
            item["default"] = default
        if request := item.get("min", {}) | default | item.get("defaultRequest", {}):
            item["defaultRequest"] = request


@_fills("networking.NetworkPolicySpec")
def _network_policy(spec: Json, minor: int) -> None:
    spec.setdefault("policyTypes", ["Ingress", "Egress"] if "egress" in spec else ["Ingress"])


@_fills("resource.ExactDeviceRequest", "resource.DeviceSubRequest")
def _device_request(request: Json, minor: int) -> None:
    if request.setdefault("allocationMode", "ExactCount") == "ExactCount":
        request.setdefault("count", 1)


@_fills("rbac.Subject")
def _subject(subject: Json, minor: int) -> None:
    if subject.get("kind") in ("User", "Group"):
        subject.setdefault("apiGroup", "rbac.authorization.k8s.io")


@_fills("apiextensions.CustomResourceDefinitionSpec")
def _definition(spec: Json, minor: int) -> None:
    names = dig_map(spec, "names")
    if kind := names.get("kind"):
        names.setdefault("singular", kind.lower())
        names.setdefault("listKind", f"{kind}List")
