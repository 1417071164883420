"""Models the server's allocation of the node ports and cluster IPs that Services ask for."""

from collections.abc import Iterator

from harness.lifecycle.admission.refusal import Refusal
from harness.lifecycle.store import ObjectStore
from harness.model import FieldPath, Manifest
from harness.model.paths import dig, select


def service_refusals(service: Manifest, store: ObjectStore) -> Iterator[Refusal]:
    """Yield each port or address that the Service asks for and another one holds."""
    wanted = _claims(service)
    for other in store.of_kind("Service", None) if wanted else ():
        if store.identity(other) != store.identity(service):
            for claim in sorted(wanted.keys() & _claims(other).keys()):
                yield Refusal("ServiceAllocator", wanted[claim], f"{other.ref} already holds the {claim}")


def _claims(service: Manifest) -> dict[str, FieldPath]:
    has_node_ports = dig(service.body, "spec", "type") in ("NodePort", "LoadBalancer")
    patterns = [("cluster IP", "clusterIP")]
    patterns += [("node port", "ports.*.nodePort"), ("node port", "healthCheckNodePort")] * has_node_ports
    return {
        f"{what} {value}": path
        for what, pattern in patterns
        for path, value in select(service.body, "spec", *pattern.split("."))
        if value and value != "None"
    }
