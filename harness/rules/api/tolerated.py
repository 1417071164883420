"""Recognises faults that the server refuses in a new object, and lets pass in an update."""

from harness.kube.defaults import with_defaults
from harness.model import Finding, Manifest
from harness.model.paths import dig, dig_list
from harness.rules.api import ids

# When a Service changes so that one of these has no use, and it stays as it was, the server clears it.
_CLEARED = (
    *("clusterIP", "ipFamilies", "ipFamilyPolicy", "externalTrafficPolicy"),
    *("healthCheckNodePort", "allocateLoadBalancerNodePorts", "loadBalancerClass"),
)


def is_tolerated(finding: Finding, before: Manifest, after: Manifest, minor: int) -> bool:
    if after.kind not in ("Ingress", "Service"):
        return False
    old, new = (with_defaults(side, minor)["spec"] for side in (before, after))
    match after.kind, finding.rule, finding.path:
        case "Ingress", ids.CONFLICT.id, ("metadata", "annotations", _):
            return True
        case "Service", ids.REQUIRED.id, ("spec", "ports"):
            return bool(old.get("clusterIP") == "None")
        case "Service", ids.CONFLICT.id, ("spec", "ports", _, "nodePort"):
            was, now = ({dig(port, "nodePort") for port in dig_list(side, "ports")} for side in (old, new))
            return old["type"] != new["type"] and now - {None} <= was
        case "Service", ids.CONFLICT.id, ("spec", "clusterIP" | "ipFamilyPolicy") if (
            new["type"] != "ExternalName"
        ):
            return False
        case "Service", ids.CONFLICT.id, ("spec", "ipFamilies" | "ipFamilyPolicy" as field) if (
            field not in old
        ):
            # The cluster filled these in, and most likely with what the chart now writes.
            return old["type"] != "ExternalName" and new[field] in (["IPv4"], ["IPv6"], "SingleStack")
        case "Service", ids.CONFLICT.id, ("spec", str(field)) if field in _CLEARED:
            reshaped = any(
                old.get(key) != new.get(key) for key in ("type", "externalTrafficPolicy", "externalIPs")
            )
            return reshaped and old.get(field) == new.get(field)
    return False
