"""Models the admission plugins that an API server runs by default, as far as they read stored objects."""

from collections.abc import Iterator

from harness.kube.defaults import with_defaults
from harness.kube.pods import Pod, pod_of
from harness.lifecycle.admission import allocations, classes, limit_ranges, pod_security, quotas
from harness.lifecycle.admission.refusal import Refusal, lacks
from harness.lifecycle.store import Identity, ObjectStore
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig, dig_map, dig_text

__all__ = ["Refusal", "claim_refusals", "pod_refusals", "refusals"]


def refusals(manifest: Manifest, old: Manifest | None, store: ObjectStore) -> Iterator[Refusal]:
    """Yield why admission refuses to create an object, or to update `old`."""
    identity = store.identity(manifest)
    namespace = identity.namespace
    if namespace and not store.find("Namespace", "", namespace):
        if store.is_namespaced(manifest):
            missing = Identity.built_in("Namespace", "", namespace)
            yield lacks("NamespaceLifecycle", ("metadata", "namespace"), missing)
        return
    match identity[:2]:
        case "", "Pod":
            if not old and (pod := pod_of(manifest)):
                yield from pod_refusals(pod, store)
            return
        case "", "Namespace":
            yield from pod_security.label_refusals(manifest, old)
        case "", "PersistentVolumeClaim":
            yield from limit_ranges.claim_refusals(
                dig_map(manifest.body, "spec"), ("spec",), namespace, store
            )
            yield from classes.resize_refusals(manifest, old, store)
        case "", "Service":
            yield from allocations.service_refusals(manifest, store)
        case "scheduling.k8s.io", "PriorityClass":
            yield from classes.second_default(manifest, store)
    yield from quotas.object_refusals(manifest, old, store)


def pod_refusals(pod: Pod, store: ObjectStore) -> Iterator[Refusal]:
    """Yield why admission refuses a Pod, or one pod of a workload. The paths lead into the pod's owner."""
    namespace, at = store.identity(pod.owner).namespace, (*pod.path, "spec")
    if not store.find("Namespace", "", namespace):
        return
    field = "serviceAccountName" if pod.spec.get("serviceAccountName") else "serviceAccount"
    if (account := dig_text(pod.spec, field)) and not store.find("ServiceAccount", namespace, account):
        yield lacks("ServiceAccount", (*at, field), Identity.built_in("ServiceAccount", namespace, account))
    yield from classes.priority_refusals(pod, store)
    yield from classes.runtime_refusals(pod, store)
    level = pod_security.enforced_level(namespace, store)
    if level or store.of_kind("LimitRange", namespace) or store.of_kind("ResourceQuota", namespace):
        admitted = limit_ranges.with_default_resources(_as_created(pod, store.minor), namespace, store)
        yield from limit_ranges.pod_refusals(pod, admitted, namespace, store)
        yield from pod_security.pod_refusals(admitted, level) if level else ()
        yield from quotas.pod_refusals(admitted, namespace, store)


def claim_refusals(spec: Json, at: FieldPath, namespace: str, store: ObjectStore) -> Iterator[Refusal]:
    """Yield why admission refuses a claim that is made from a template, whose `spec` lies at `at`."""
    yield from limit_ranges.claim_refusals(spec, at, namespace, store)
    claim = Manifest(
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"namespace": namespace},
            "spec": spec,
        }
    )
    yield from (each._replace(path=at) for each in quotas.object_refusals(claim, None, store))


def _as_created(pod: Pod, minor: int) -> Pod:
    """Return the pod with the server's defaults, in which every value has its type."""
    body = {"apiVersion": "v1", "kind": "Pod", "metadata": dig(pod.owner.body, *pod.path, "metadata")}
    return pod._replace(spec=with_defaults(Manifest({**body, "spec": pod.spec}), minor)["spec"])
