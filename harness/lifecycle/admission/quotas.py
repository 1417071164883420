"""Models the ResourceQuota plugin. It counts only what is surely there, so not the pods of workloads."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from harness.kube.catalog import entry_for
from harness.kube.defaults import with_defaults
from harness.kube.pods import Pod
from harness.lifecycle.admission.amounts import Amounts, amounts, pod_amounts, shown, total
from harness.lifecycle.admission.refusal import Refusal
from harness.lifecycle.store import ObjectStore
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig, dig_list, dig_text

_PLUGIN = "ResourceQuota"
_ONE = Fraction(1)
_COUNTED_BY_PLURAL = ("configmaps", "persistentvolumeclaims", "replicationcontrollers", "secrets", "services")
# A quota on one of these refuses a container that doesn't set it.
_DEMANDED = {
    f"{prefix}{name}": (field, name)
    for name in ("cpu", "memory")
    for prefix, field in (("", "requests"), ("requests.", "requests"), ("limits.", "limits"))
}
# Every namespace has the ConfigMap kube-root-ca.crt and the account `default`.
_ALWAYS_USED = dict.fromkeys(("configmaps", "count/configmaps", "count/serviceaccounts"), _ONE)


def object_refusals(manifest: Manifest, old: Manifest | None, store: ObjectStore) -> Iterator[Refusal]:
    identity = store.identity(manifest)
    for quota in store.of_kind("ResourceQuota", identity.namespace):
        if not _scopes(quota):
            others = [each for each in store.of_kind(*identity[1:3], identity.group) if each is not old]
            used = total(_ALWAYS_USED, *(_usage(each, store) for each in others))
            before = _usage(old, store) if old else {}
            wanted = {name: n for name, n in _usage(manifest, store).items() if n > before.get(name, 0)}
            yield from _excess(quota, used, wanted, ("metadata", "name"))


def pod_refusals(pod: Pod, namespace: str, store: ObjectStore) -> Iterator[Refusal]:
    """Yield why quotas refuse a pod, which must have its defaults."""
    # A hook's pod has ended by the next step.
    running = [
        with_defaults(each, store.minor)["spec"] for each in store.of_kind("Pod", namespace) if not each.hooks
    ]
    for quota in store.of_kind("ResourceQuota", namespace):
        if not is_in_scope(quota, pod.spec):
            continue
        unset = [
            (path, name)
            for path, container in pod.containers
            for name in amounts(quota.body, "spec", "hard")
            if name in _DEMANDED and dig(container, "resources", *_DEMANDED[name]) is None
        ]
        if unset and not pod.spec.get("resources"):
            names = ", ".join(dict.fromkeys(name for _, name in unset))
            message = f"the ResourceQuota {quota.name!r} demands that every container sets {names}"
            yield Refusal(_PLUGIN, (*unset[0][0], "resources"), message, quota=quota)
        else:
            used = total(*(pod_usage(spec) for spec in running if is_in_scope(quota, spec)))
            yield from _excess(quota, used, pod_usage(pod.spec), (*pod.path, "spec", "containers"))


def _excess(quota: Manifest, used: Amounts, wanted: Amounts, path: FieldPath) -> Iterator[Refusal]:
    for name, hard in amounts(quota.body, "spec", "hard").items():
        if wanted.get(name) and (amount := used.get(name, 0) + wanted[name]) > hard:
            allows = f"the ResourceQuota {quota.name!r} allows {shown(hard)} of {name}"
            message = f"{allows}, and this makes {shown(amount)}"
            yield Refusal(_PLUGIN, path, message, quota=quota)
            return


def pod_usage(spec: Json) -> Amounts:
    """Return what one pod counts for, by the names that a quota uses."""
    requests, limits = pod_amounts(spec, "requests"), pod_amounts(spec, "limits")
    return {
        **dict.fromkeys(("pods", "count/pods"), _ONE),
        **{name: amount for name, amount in requests.items() if "/" not in name},
        **{f"requests.{name}": amount for name, amount in requests.items()},
        **{f"limits.{name}": amount for name, amount in limits.items() if "/" not in name},
    }


def _usage(manifest: Manifest, store: ObjectStore) -> Amounts:
    entry, crd = entry_for(store.minor, manifest.api_version, manifest.kind), store.crd_of(manifest)
    plural = entry.resource.plural if entry else dig_text(crd and crd.body, "spec", "names", "plural")
    resource, spec = f"{plural}.{manifest.group}".rstrip("."), manifest.body.get("spec")
    usage = {f"count/{resource}": _ONE} | ({resource: _ONE} if resource in _COUNTED_BY_PLURAL else {})
    if resource == "services" and (kind := dig(spec, "type")) in ("NodePort", "LoadBalancer"):
        allocates = kind == "NodePort" or dig(spec, "allocateLoadBalancerNodePorts") is not False
        ports = [port for port in dig_list(spec, "ports") if allocates or dig(port, "nodePort")]
        usage["services.nodeports"] = Fraction(len(ports))
        usage["services.loadbalancers"] = Fraction(kind == "LoadBalancer")
    elif resource == "persistentvolumeclaims":
        size = amounts(spec, "resources", "requests").get("storage", Fraction())
        of_class = f"{dig_text(spec, 'storageClassName')}.storageclass.storage.k8s.io/"
        usage |= {
            "requests.storage": size,
            f"{of_class}requests.storage": size,
            f"{of_class}{resource}": _ONE,
        }
    return usage


def _scopes(quota: Manifest) -> list[Json]:
    plain = [{"scopeName": name, "operator": "Exists"} for name in dig_list(quota.body, "spec", "scopes")]
    return plain + dig_list(quota.body, "spec", "scopeSelector", "matchExpressions")


def _is_best_effort(spec: Json) -> bool:
    sides = (pod_amounts(spec, field) for field in ("requests", "limits"))
    return not any(side.get(name) for side in sides for name in ("cpu", "memory"))


_POD_SCOPES: dict[str, Callable[[Json], bool]] = {
    "BestEffort": _is_best_effort,
    "NotBestEffort": lambda spec: not _is_best_effort(spec),
    "Terminating": lambda spec: "activeDeadlineSeconds" in spec,
    "NotTerminating": lambda spec: "activeDeadlineSeconds" not in spec,
}


def is_in_scope(quota: Manifest, spec: Json) -> bool:
    """Tell whether a quota surely counts a pod."""

    def holds(scope: Json) -> bool:
        name, operator = dig_text(scope, "scopeName"), dig_text(scope, "operator")
        if name != "PriorityClass":
            return name in _POD_SCOPES and _POD_SCOPES[name](spec)
        chosen = spec.get("priorityClassName")
        is_match = chosen in dig_list(scope, "values") if operator.endswith("In") else bool(chosen)
        return is_match == (operator in ("In", "Exists"))

    return all(map(holds, _scopes(quota)))
