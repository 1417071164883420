"""Models the admission plugins that read a PriorityClass, a RuntimeClass or a StorageClass."""

from collections.abc import Iterator

from harness.gocompat.quantity import parse_quantity
from harness.kube.pods import Pod
from harness.lifecycle.admission.amounts import amounts
from harness.lifecycle.admission.refusal import Refusal, lacks
from harness.lifecycle.builtin import SYSTEM_PRIORITIES
from harness.lifecycle.store import Identity, ObjectStore
from harness.model import Key, Manifest
from harness.model.paths import dig, dig_map, dig_text

_PREEMPTS = "PreemptLowerPriority"
_STORAGE = "spec", "resources", "requests", Key("storage")


def priority_refusals(pod: Pod, store: ObjectStore) -> Iterator[Refusal]:
    at, name = (*pod.path, "spec"), dig_text(pod.spec, "priorityClassName")
    chosen = store.find("PriorityClass", "", name) if name else next(iter(_defaults(store)), None)
    if name and not chosen:
        yield lacks("Priority", (*at, "priorityClassName"), Identity.built_in("PriorityClass", "", name))
        return
    body = chosen.body if chosen else {}
    computed = {
        "priority": SYSTEM_PRIORITIES.get(name, body.get("value") or 0),
        "preemptionPolicy": body.get("preemptionPolicy") or _PREEMPTS,
    }
    for field, value in computed.items():
        if pod.spec.get(field) not in (None, value):
            by = f"its PriorityClass {chosen.name!r} gives" if chosen else "without a PriorityClass it is"
            yield Refusal("Priority", (*at, field), f"the pod sets `{field}` itself, but {by} {value}")


def second_default(manifest: Manifest, store: ObjectStore) -> Iterator[Refusal]:
    others = [each.name for each in _defaults(store) if each.name != manifest.name]
    if others and manifest.body.get("globalDefault") is True:
        yield Refusal(
            "Priority", ("globalDefault",), f"the PriorityClass {others[0]!r} is already the default"
        )


def _defaults(store: ObjectStore) -> list[Manifest]:
    return [each for each in store.of_kind("PriorityClass", "") if each.body.get("globalDefault") is True]


def runtime_refusals(pod: Pod, store: ObjectStore) -> Iterator[Refusal]:
    at, name = (*pod.path, "spec"), dig_text(pod.spec, "runtimeClassName")
    chosen = store.find("RuntimeClass", "", name) if name else None
    if name and not chosen:
        yield lacks("RuntimeClass", (*at, "runtimeClassName"), Identity.built_in("RuntimeClass", "", name))
        return
    body = chosen.body if chosen else {}
    overhead = amounts(pod.spec, "overhead")
    if overhead and overhead != amounts(body, "overhead", "podFixed"):
        yield Refusal("RuntimeClass", (*at, "overhead"), "the pod's overhead is not that of its RuntimeClass")
    for key, value in dig_map(body, "scheduling", "nodeSelector").items():
        if dig(pod.spec, "nodeSelector", key) not in (None, value):
            message = f"the RuntimeClass {name!r} selects nodes with {key}={value}"
            yield Refusal("RuntimeClass", (*at, "nodeSelector", Key(key)), message)


def resize_refusals(claim: Manifest, old: Manifest | None, store: ObjectStore) -> Iterator[Refusal]:
    before, after = (parse_quantity(dig(side and side.body, *_STORAGE)) for side in (old, claim))
    name = dig(claim.body, "spec", "storageClassName")
    if not (before and after and after > before and isinstance(name, str)):
        return
    chosen = store.find("StorageClass", "", name)
    if not name or (chosen and chosen.body.get("allowVolumeExpansion") is not True):
        why = f"the StorageClass {name!r} lacks `allowVolumeExpansion`" if name else "it has no StorageClass"
        yield Refusal("PersistentVolumeClaimResize", _STORAGE, f"the claim can't grow, as {why}")
