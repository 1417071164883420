"""Checks claims, persistent volumes, storage classes and CSI drivers."""

import posixpath
from collections.abc import Iterator

from harness.gocompat import names
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import at_least_one, at_most_one, needs, repeats, requires
from harness.rules.api.table import Condition, at, before, each, first_faults, has, keys, of, since, when
from harness.rules.api.tables.volume_drivers import SHARED_SOURCES
from harness.rules.api.values import (
    amount_not_negative,
    at_most,
    between,
    byte_length,
    dns_label,
    dns_subdomain,
    form,
    must,
    one_of,
    optional,
    positive_amount,
    required,
)

_MODES = ("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany")
_ONE_POD = "ReadWriteOncePod"
_MOST_PARAMETER_BYTES = 256 * 1024
_CLONABLE = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
_IS_NOT_INLINE = Condition(lambda spec: spec.step == "spec", "it is not part of a VolumeAttachment")

_ACCESS_MODES = (
    required,
    each(one_of(*_MODES, _ONE_POD), before(27, one_of(*_MODES))),
    must(
        ids.CONFLICT,
        lambda modes: _ONE_POD not in modes or len(set(modes)) == 1,
        f"mixes {_ONE_POD} with others",
    ),
)
_provisioner = form(names.is_qualified_name, read=str.lower)
_volume_mode = one_of("Filesystem", "Block")


def _size(claim: Node) -> list[FieldFault]:
    return first_faults(claim["resources.requests"].entry("storage"), (required, positive_amount))


def _data_sources(claim: Node) -> Iterator[FieldFault]:
    source, reference = claim["dataSource"], claim["dataSourceRef"]
    if claim.kind == "PersistentVolumeClaim":
        # A claim loses what the server does not support; a template of one keeps it.
        if reference["namespace"]:
            reference = reference.holding(None)
        if not reference and (source.get("apiGroup", ""), source.get("kind")) not in _CLONABLE:
            return
    for origin in filter(None, (source, reference)):
        yield from requires("kind", "name")(origin)
        yield from at("apiGroup", since(29, optional(dns_subdomain)))(origin)
        yield from at("namespace", dns_label)(origin)
        if not origin.get("apiGroup"):
            yield from at("kind", one_of("PersistentVolumeClaim", where="without an apiGroup"))(origin)
    if source and reference and source.value != reference.value:
        yield source.fault(ids.CONFLICT, "dataSource and dataSourceRef differ")


def _recycles_root(volume: Node) -> Iterator[FieldFault]:
    policy, path = volume["persistentVolumeReclaimPolicy"], volume.get("hostPath.path")
    if policy.value == "Recycle" and path and not posixpath.normpath(path).strip("/"):
        yield policy.fault(ids.CONFLICT, "a volume of the host's / may not be recycled")


def _parameters(parameters: Node) -> Iterator[FieldFault]:
    yield from at_most(512)(parameters)
    if "" in parameters.value:
        yield parameters.fault(ids.INVALID_NAME, "a parameter has an empty name", "name it")
    if sum(map(byte_length, (*parameters.value, *parameters.value.values()))) > _MOST_PARAMETER_BYTES:
        yield parameters.fault(ids.TOO_LARGE, f"the parameters may have {_MOST_PARAMETER_BYTES:,} bytes")


def _distinct_topologies(terms: Node) -> Iterator[FieldFault]:
    def identity(term: Node) -> object:
        return frozenset(
            (e.get("key"), frozenset(e.get("values", ()))) for e in term["matchLabelExpressions"]
        )

    for term in terms:
        yield from requires("matchLabelExpressions")(term)
    for again, earlier in repeats(terms, identity):
        yield again.fault(ids.DUPLICATE, f"{again.name} repeats {earlier.name}")


def _distinct_audiences(requests: Node) -> Iterator[FieldFault]:
    for again, earlier in repeats(requests, lambda request: request.get("audience")):
        yield again["audience"].fault(ids.DUPLICATE, f"{again.name} has the audience of {earlier.name}")


TABLE = (
    of(
        "core.PersistentVolumeClaimSpec",
        _size,
        _data_sources,
        accessModes=_ACCESS_MODES,
        storageClassName=optional(dns_subdomain),
        volumeAttributesClassName=since(34, optional(dns_subdomain)),
        volumeMode=_volume_mode,
    ),
    of(
        "core.PersistentVolumeSpec",
        at_least_one("local", *SHARED_SOURCES, called="a source, such as csi, nfs or hostPath"),
        # The server overlooks a flexVolume beside some of the others.
        at_most_one("local", *(source for source in SHARED_SOURCES if source != "flexVolume")),
        at_most_one("flexVolume", "local", "csi"),
        needs("nodeAffinity", has("local")),
        needs("csi", has("volumeAttributesClassName")),
        when(_IS_NOT_INLINE, requires("capacity")),
        _recycles_root,
        accessModes=_ACCESS_MODES,
        capacity=(keys(one_of("storage")), each(positive_amount)),
        persistentVolumeReclaimPolicy=one_of("Retain", "Delete", "Recycle"),
        storageClassName=dns_subdomain,
        volumeAttributesClassName=dns_subdomain,
        volumeMode=_volume_mode,
    ),
    of("core.VolumeNodeAffinity", required=required),
    of(
        "storage.StorageClass",
        provisioner=(required, _provisioner),
        parameters=_parameters,
        reclaimPolicy=optional(one_of("Delete", "Retain")),
        volumeBindingMode=one_of("Immediate", "WaitForFirstConsumer"),
        allowedTopologies=_distinct_topologies,
    ),
    of(
        "storage.VolumeAttributesClass",
        driverName=(required, _provisioner),
        parameters=(required, _parameters),
    ),
    of(
        "storage.CSIDriverSpec",
        fsGroupPolicy=one_of("ReadWriteOnceWithFSType", "File", "None"),
        volumeLifecycleModes=each(one_of("Persistent", "Ephemeral")),
        tokenRequests=_distinct_audiences,
        nodeAllocatableUpdatePeriodSeconds=between(10),
    ),
    of("storage.TokenRequest", expirationSeconds=between(600, 2**32)),
    of(
        "storage.CSIStorageCapacity", storageClassName=(required, dns_subdomain), capacity=amount_not_negative
    ),
)
