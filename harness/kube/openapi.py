"""Converts Kubernetes' OpenAPI definitions into the rows of `harness.kube.data`.

The definitions don't say how a kind is served. The tables here do, and the tests hold the result to the
discovery of real servers.
"""

import json
import re
from collections.abc import Iterator

from harness.model import Json

CLUSTER_SCOPED = re.compile(
    r"APIService|AuditSink|CSIDriver|CSINode|CertificateSigningRequest|Cluster.*|ComponentStatus"
    r"|CustomResourceDefinition|DeviceClass|DeviceTaintRule|FlowSchema|IPAddress|IngressClass|Namespace|Node"
    r"|(Mutating|Validating).*|PersistentVolume|PodSecurityPolicy|Priority.*|ResourceClass|ResourceSlice"
    r"|ResourcePoolStatusRequest|RuntimeClass|(Self)?Subject.*Review|ServiceCIDR|Storage(Class|Version.*)"
    r"|TokenReview|VolumeAttachment|VolumeAttributesClass"
)
ONLY_SUBRESOURCES = re.compile(
    r"\S+ (Scale|TokenRequest|DeploymentRollback|EphemeralContainers)|policy\S+ Eviction",
)
SUBRESOURCES = {
    "CertificateSigningRequest": "approval",
    "Deployment": "scale",
    "Namespace": "finalize",
    "Node": "proxy",
    "Pod": "attach binding eviction exec log portforward proxy",
    "ReplicaSet": "scale",
    "ReplicationController": "scale",
    "Service": "proxy",
    "StatefulSet": "scale",
}
LATER_SUBRESOURCES = [
    ("Pod", "ephemeralcontainers", 23),
    ("Pod", "resize", 33),
    ("ServiceAccount", "token", 20),
]
# Beta APIs that came with 1.24 or later are off by default, but for new versions of older ones.
LAST_WITH_BETA_ON = 23
LATE_BETA_ON = "flowcontrol.apiserver.k8s.io/v1beta3"
# Still in the definitions of 1.16 and 1.17, which no longer serve them.
SWITCHED_OFF = re.compile(r"apps/v1beta. .*|extensions/v1beta1 (?!Ingress).*")

SCALARS = {
    "Quantity": "quantity",
    "IntOrString": "int-or-string",
    "Time": "time",
    "MicroTime": "microtime",
    **dict.fromkeys(["RawExtension", "FieldsV1", "JSON"], "any"),
}
FORMATS = {"int32": "int32", "int64": "int64", "byte": "bytes"}


def convert(text: bytes, minor: int, first_seen: dict[str, int]) -> tuple[list[str], dict[str, list[str]]]:
    """Return one version's rows of resources, and its rows of fields by type.

    `first_seen` holds the first minor version of each resource, and gains those that are new.
    """
    document = json.loads(text)
    resources, types = [], {}
    for name, definition in (document.get("$defs") or document["definitions"]).items():
        metadata = definition.get("properties", {}).get("metadata", {}).get("$ref", "")
        if not metadata.endswith("ListMeta") and (fields := list(_field_rows(definition))):
            types[_type_id(name)] = fields
        match definition.get("x-kubernetes-group-version-kind"):
            case [{"group": group, "version": version, "kind": kind}] if metadata.endswith("ObjectMeta"):
                subject = f"{group}/{version} {kind}".removeprefix("/")
                if not ONLY_SUBRESOURCES.fullmatch(subject):
                    state = "on" if _is_on(subject, first_seen.setdefault(subject, minor)) else "off"
                    serving = _serving(version, kind, definition, minor)
                    resources.append(f"{subject} {state} {_type_id(name)} {serving}")
    return resources, types


def _type_id(definition: str) -> str:
    return ".".join(definition.split(".")[-3:])


def _type_expression(schema: Json) -> str:
    if "$ref" in schema:
        return SCALARS.get(schema["$ref"].rpartition(".")[2]) or _type_id(schema["$ref"])
    if "items" in schema:
        return "[]" + _type_expression(schema["items"])
    if "additionalProperties" in schema:
        return "{}" + _type_expression(schema["additionalProperties"])
    plain: str = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    return FORMATS.get(schema.get("format", ""), plain)


def _field_rows(definition: Json) -> Iterator[str]:
    for name, schema in definition.get("properties", {}).items():
        merge_key = schema.get("x-kubernetes-patch-merge-key")
        keys = schema.get("x-kubernetes-list-map-keys") or ([merge_key] if merge_key else [])
        need = "required" if name in definition.get("required", []) else "optional"
        yield f"{name} {_type_expression(schema)} {need} {','.join(keys) or '-'}"


def _serving(version: str, kind: str, definition: Json, minor: int) -> str:
    """Return a kind's plural, scope, subresources and verbs; `-` is no subresource, or every verb."""
    plural = re.sub(r"ss$", "sse", re.sub(r"y$", "ie", kind.lower())) + "s"
    plural = {"Endpoints": "endpoints", "ComponentStatus": "componentstatuses"}.get(kind, plural)
    start = f"{plural} {'cluster' if CLUSTER_SCOPED.fullmatch(kind) else 'namespaced'}"
    if kind.endswith("Review") or kind in ("Binding", "ComponentStatus"):
        return f"{start} - {'get,list' if kind == 'ComponentStatus' else 'create'}"
    subresources = SUBRESOURCES.get(kind, "").split()
    subresources += [name for owner, name, since in LATER_SUBRESOURCES if owner == kind and minor >= since]
    if "status" in definition["properties"] and (kind, version) != ("VolumeAttachment", "v1beta1"):
        subresources.append("status")
    no_delete_collection = kind == "Namespace" or (kind == "Service" and minor < 23)
    verbs = "create,delete,get,list,patch,update,watch" if no_delete_collection else "-"
    return f"{start} {','.join(sorted(subresources)) or '-'} {verbs}"


def _is_on(subject: str, first_minor: int) -> bool:
    """Return whether a server with default flags serves a resource such as `apps/v1 Deployment`."""
    api_version = subject.split()[0]
    if "alpha" in api_version or SWITCHED_OFF.fullmatch(subject):
        return False
    return "beta" not in api_version or first_minor <= LAST_WITH_BETA_ON or api_version == LATE_BETA_ON
