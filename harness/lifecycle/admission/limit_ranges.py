"""Models the LimitRanger plugin, which gives containers default resources and then holds them to bounds."""

from collections.abc import Iterator
from operator import gt, lt

from harness.kube.defaults import with_defaults
from harness.kube.pods import Pod
from harness.lifecycle.admission.amounts import Amounts, amounts, pod_amounts, shown
from harness.lifecycle.admission.refusal import Refusal
from harness.lifecycle.store import ObjectStore
from harness.model import FieldPath, Json, Key
from harness.model.paths import dig, dig_list, dig_map

_PLUGIN = "LimitRanger"


def _items(kind: str, namespace: str, store: ObjectStore) -> Iterator[tuple[str, Json]]:
    for limit_range in store.of_kind("LimitRange", namespace):
        for item in dig_list(with_defaults(limit_range, store.minor), "spec", "limits"):
            if item.get("type") == kind:
                yield f"the LimitRange {limit_range.name!r}", item


def with_default_resources(pod: Pod, namespace: str, store: ObjectStore) -> Pod:
    """Return a pod, which must have the server's defaults, with those of the LimitRanges too."""
    items = [item for _, item in _items("Container", namespace, store)]

    def filled(container: Json) -> Json:
        resources = dict(dig_map(container, "resources"))
        for item in items:
            for field, default in ("limits", "default"), ("requests", "defaultRequest"):
                resources[field] = dig_map(item, default) | dig_map(resources, field)
        return {**container, "resources": resources}

    lists = {
        field: list(map(filled, dig_list(pod.spec, field))) for field in ("containers", "initContainers")
    }
    return pod._replace(spec=pod.spec | lists)


def pod_refusals(written: Pod, admitted: Pod, namespace: str, store: ObjectStore) -> Iterator[Refusal]:
    for path, container in admitted.containers:
        at = (*path, "resources")
        requests, limits = (amounts(container, "resources", field) for field in ("requests", "limits"))
        for name, request in requests.items():
            is_default = dig(written.owner.body, *at, "limits", name) is None
            if is_default and request > limits.get(name, request):
                message = (
                    f"the {name} request is over the limit of {shown(limits[name])} that a LimitRange adds"
                )
                yield Refusal(_PLUGIN, (*at, "requests", Key(name)), message)
                limits[name] = request
        for who, item in _items("Container", namespace, store):
            yield from _bounds(who, item, requests, limits, at)
    for who, item in _items("Pod", namespace, store):
        requests, limits = (pod_amounts(admitted.spec, field) for field in ("requests", "limits"))
        at = (*admitted.path, "spec", "containers")
        yield from (each._replace(path=at) for each in _bounds(who, item, requests, limits, at))


def claim_refusals(spec: Json, at: FieldPath, namespace: str, store: ObjectStore) -> Iterator[Refusal]:
    requests = amounts(spec, "resources", "requests")
    for who, item in _items("PersistentVolumeClaim", namespace, store) if requests else ():
        for refusal in _bounds(who, item, requests, requests, at):
            yield refusal._replace(path=(*at, "resources", "requests", refusal.path[-1]))


def _bounds(who: str, item: Json, requests: Amounts, limits: Amounts, at: FieldPath) -> Iterator[Refusal]:
    """Yield at most one refusal for each bound and resource."""
    given = {"requests": requests, "limits": limits}
    # The first of each bound's fields must be set.
    for bound, words, fields, is_beyond in (
        ("min", "at least", ("requests", "limits"), lt),
        ("max", "at most", ("limits", "requests"), gt),
    ):
        for name, edge in amounts(item, bound).items():
            allows = f"{who} allows a {item['type']} {words} {shown(edge)} of {name}"
            beyond = [field for field in fields if is_beyond(given[field].get(name, edge), edge)]
            if name not in given[fields[0]]:
                yield Refusal(_PLUGIN, (*at, fields[0], Key(name)), f"{allows}, and demands `{fields[0]}`")
            elif beyond:
                message = f"{allows}, and this one has {shown(given[beyond[0]][name])}"
                yield Refusal(_PLUGIN, (*at, beyond[0], Key(name)), message)
    for name, ratio in amounts(item, "maxLimitRequestRatio").items():
        if not (requests.get(name) and limits.get(name)) or limits[name] > ratio * requests[name]:
            message = f"{who} demands a {name} request, and a limit of at most {float(ratio):g} times as much"
            yield Refusal(_PLUGIN, (*at, "limits", Key(name)), message)
