"""Lists the fields that can't change once an object exists, by kind."""

from collections.abc import Callable, Iterator
from itertools import islice

from harness.model.cluster import FAR_FUTURE
from harness.model.paths import dig_map
from harness.rules.upgrade import jobs, pods, services, volumes
from harness.rules.upgrade.compare import RefusedChange, Update

UpdateCheck = Callable[[Update], Iterator[RefusedChange]]


def frozen(*fields: str, until: int = FAR_FUTURE) -> UpdateCheck:
    """Refuse a change to fields that are immutable up to and including Kubernetes 1.`until`."""

    def run(update: Update) -> Iterator[RefusedChange]:
        for field in fields if update.minor <= until else ():
            yield from map(RefusedChange, islice(update.differences(*field.split(".")), 1))

    return run


def frozen_set(field: str) -> UpdateCheck:
    """Refuse a change to an immutable list whose order doesn't count."""

    def run(update: Update) -> Iterator[RefusedChange]:
        path = tuple(field.split("."))
        old, new = update.sides(*path)
        if set(old or ()) != set(new or ()):
            yield RefusedChange(path)

    return run


def _immutable_data(update: Update) -> Iterator[RefusedChange]:
    """Refuse a change to a ConfigMap or Secret that says `immutable: true`."""
    if not update.old.get("immutable"):
        return
    if not update.new.get("immutable"):
        yield RefusedChange(("immutable",), "once true it must stay true")
    for field in "data", "binaryData":
        for _, key in islice(update.differences(field), 1):
            written = "stringData" if key in dig_map(update.written, "stringData") else field
            yield RefusedChange((written, key), "the previous release set `immutable: true`")


_SELECTOR = frozen("spec.selector")

CHECKS: dict[str, tuple[UpdateCheck, ...]] = {
    "Deployment": (_SELECTOR,),
    "DaemonSet": (_SELECTOR,),
    "ReplicaSet": (_SELECTOR,),
    "StatefulSet": (
        _SELECTOR,
        frozen("spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"),
        frozen("spec.revisionHistoryLimit", until=30),
    ),
    "ControllerRevision": (frozen("data"),),
    "Job": (
        frozen("spec.completionMode", "spec.backoffLimitPerIndex", "spec.managedBy"),
        frozen("spec.podFailurePolicy", "spec.successPolicy"),
        jobs.selector,
        jobs.completions,
        jobs.template,
    ),
    "Pod": (pods.spec, pods.deadline, pods.tolerations, pods.scheduling, pods.annotations),
    "Service": (services.cluster_ip, services.families, services.load_balancer),
    "EndpointSlice": (frozen("addressType"),),
    "IngressClass": (frozen("spec.controller"),),
    "IPAddress": (frozen("spec.parentRef"),),
    "ServiceCIDR": (services.ranges,),
    "ConfigMap": (_immutable_data,),
    "Secret": (frozen("type"), _immutable_data),
    "PersistentVolumeClaim": (
        frozen("spec.accessModes", "spec.selector", "spec.volumeMode", "spec.resources.limits"),
        volumes.claim_source,
        volumes.claim_class,
        volumes.claim_size,
        volumes.claim_volume,
    ),
    "PersistentVolume": (frozen("spec.volumeMode"), volumes.source, volumes.placement),
    "StorageClass": (
        frozen("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
        volumes.empty_parameters,
    ),
    "VolumeAttributesClass": (frozen("driverName", "parameters"),),
    "VolumeAttachment": (frozen("spec"),),
    "CSIStorageCapacity": (frozen("nodeTopology", "storageClassName"),),
    "CSIDriver": (
        frozen("spec.attachRequired", "spec.volumeLifecycleModes"),
        frozen("spec.fsGroupPolicy", "spec.podInfoOnMount", until=29),
        frozen("spec.storageCapacity", until=22),
    ),
    "RoleBinding": (frozen("roleRef"),),
    "ClusterRoleBinding": (frozen("roleRef"),),
    "PriorityClass": (frozen("value", "preemptionPolicy"),),
    "RuntimeClass": (frozen("handler", "spec.runtimeHandler"),),
    "ResourceQuota": (frozen_set("spec.scopes"),),
    "ResourceClaim": (frozen("spec"),),
    "ResourceClaimTemplate": (frozen("spec"),),
    "ResourceSlice": (frozen("spec.driver", "spec.nodeName", "spec.pool.name"),),
    "ClusterTrustBundle": (frozen("spec.signerName"),),
    "CustomResourceDefinition": (frozen("spec.scope", "spec.names.kind"),),
}
