"""Finds why Helm waits in vain for a hook."""

from collections.abc import Iterator

from harness.kube.pods import pod_of
from harness.lifecycle.admission import pod_refusals
from harness.lifecycle.needs import keys_in, needs_of
from harness.lifecycle.outcome import Fault, FaultKind
from harness.lifecycle.store import Identity, ObjectStore, Origin
from harness.lifecycle.writes import missing_fault, refusal_fault
from harness.model import Manifest
from harness.model.paths import dig


def wait_faults(hook: Manifest, store: ObjectStore, step: str) -> Iterator[Fault]:
    """Yield why a Pod or Job can never finish. Helm creates nothing more while it waits."""
    pod, namespace = pod_of(hook), store.identity(hook).namespace
    assert pod
    if hook.kind == "Job":
        if dig(hook.body, "spec", "completions") == 0:
            return
        for field, value in ("suspend", True), ("parallelism", 0):
            if dig(hook.body, "spec", field) == value:
                message = f"Helm waits for this hook, which starts no pod while it has this `{field}`"
                yield Fault(FaultKind.HOOK_HANGS, hook, ("spec", field), message)
        yield from (refusal_fault(hook, each, step) for each in pod_refusals(pod, store))
    elif pod.spec.get("restartPolicy") in (None, "", "Always"):
        message = "Helm waits for this Pod to end, which it never does with `restartPolicy: Always`"
        yield Fault(FaultKind.HOOK_HANGS, hook, ("spec", "restartPolicy"), message, "something deletes it")
    for need in needs_of(pod):
        identity = Identity.built_in(need.kind, namespace, need.name)
        stored = store.get(identity)
        if not stored:
            yield missing_fault(hook, need.path, identity, step)
        elif stored.origin in (Origin.HOOK, Origin.RELEASE):
            for key in sorted(need.keys.keys() - keys_in(stored.manifest.body)):
                message = f"{identity} has no key {key!r} {step}"
                yield Fault(FaultKind.MISSING_OBJECT, hook, need.keys[key], message, "", identity, key)
