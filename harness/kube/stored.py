"""Gives an object as a client would read it back from the API server."""

from harness.kube.defaults import with_defaults
from harness.model import Json, Manifest
from harness.model.paths import dig, merged

ALLOCATED_ADDRESS = "10.96.255.254"
"""This placeholder stands for the address that the cluster gave a Service."""

_METADATA = {
    "uid": "00000000-0000-4000-8000-000000000000",
    "resourceVersion": "1",
    "creationTimestamp": "2024-01-01T00:00:00Z",
}


def as_read_back(manifest: Manifest, minor: int) -> Json:
    """Return the object with its defaults, and with stand-ins for what the server fills in."""
    body = merged({"metadata": _METADATA}, with_defaults(manifest, minor))
    if manifest.kind in ("Service", "Ingress"):
        body["status"] = {"loadBalancer": {}}
    elif "spec" in body:
        body.setdefault("status", {})
    is_service = (manifest.group, manifest.kind) == ("", "Service")
    if is_service and dig(body, "spec", "type") != "ExternalName":
        address = dig(body, "spec", "clusterIP") or ALLOCATED_ADDRESS
        body = merged({"spec": {"clusterIP": address, "clusterIPs": [address]}}, body)
    return body
