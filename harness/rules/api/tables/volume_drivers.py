"""Checks the sources that a pod's volume and a PersistentVolume have in common."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, NodeCheck
from harness.rules.api.relations import exactly_one, needs, requires
from harness.rules.api.table import at, before, has, in_turn, is_, is_not, keys, of, when
from harness.rules.api.values import (
    absolute_path,
    at_most,
    between,
    dns_label,
    dns_subdomain,
    form,
    must,
    no_backsteps,
    one_of,
    required,
)

SHARED_SOURCES = (
    *("hostPath", "nfs", "csi", "iscsi", "fc", "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs"),
    *("cinder", "flexVolume", "flocker", "gcePersistentDisk", "glusterfs", "photonPersistentDisk"),
    *("portworxVolume", "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume"),
)
_HOST_PATH_TYPES = (
    "",
    "Directory",
    "DirectoryOrCreate",
    "File",
    "FileOrCreate",
    "Socket",
    "CharDevice",
    "BlockDevice",
)
_ISCSI_NAME = Syntax(
    "an iSCSI name",
    r"iqn\.[0-9]{4}-[0-9]{2}\.[-.0-9A-Za-z]+:[^,;*&$|\s]+|eui.[0-9A-Za-z]{16}|naa.[0-9A-Za-z]{32}",
    "write it like iqn.2001-04.com.example:disk, or start with eui. or naa.",
)
_HOST_AND_PORT = r"(?:\[[^][,]*\]|[^][,:]*):[^][,:]*"
_REGISTRIES = Syntax(
    "a list of servers", rf"{_HOST_AND_PORT}(?:,{_HOST_AND_PORT})*", "write host:port,host:port"
)

_one_byte = between(0, 255)
_any_case_subdomain = form(names.is_dns_subdomain, read=str.lower)
_not_reserved = must(
    ids.INVALID_NAME,
    lambda key: not f".{key.partition('/')[0].lower()}".endswith((".kubernetes.io", ".k8s.io")),
    "is in a reserved domain",
)
driver_name = in_turn(at_most(63), _any_case_subdomain)


def _interface_name(source: Node) -> Iterator[FieldFault]:
    owner = (
        source.root.get("metadata.name", "")
        if source.kind == "PersistentVolume"
        else source.up.get("name", "")
    )
    if source["initiatorName"] and len(f"{owner}:{source.get('targetPortal', '')}") > 64:
        message = "with an initiatorName, the volume's name and targetPortal may have 63 characters together"
        yield source["targetPortal"].fault(ids.TOO_LARGE, message)


def _secret_reference(reference: Node) -> Iterator[FieldFault]:
    yield from requires("name", "namespace")(reference)
    yield from at("name", dns_subdomain, before(27, dns_label))(reference)
    yield from at("namespace", dns_label)(reference)


def _disk_uri(prefix: str) -> NodeCheck:
    return at(
        "diskURI", must(ids.INVALID_ADDRESS, lambda uri: uri.startswith(prefix), f"must start with {prefix}")
    )


def _both(name: str) -> str:
    return f"core.{name}VolumeSource core.{name}PersistentVolumeSource"


TABLE = (
    of("core.HostPathVolumeSource", path=(required, no_backsteps), type=one_of(*_HOST_PATH_TYPES)),
    of("core.LocalVolumeSource", path=(required, no_backsteps)),
    of("core.NFSVolumeSource", server=required, path=(required, absolute_path)),
    of(_both("CSI"), driver=(required, driver_name)),
    of("core.CSIVolumeSource", nodePublishSecretRef=(requires("name"), at("name", dns_subdomain))),
    of(
        "core.CSIPersistentVolumeSource",
        volumeHandle=required,
        controllerPublishSecretRef=_secret_reference,
        controllerExpandSecretRef=_secret_reference,
        nodePublishSecretRef=_secret_reference,
        nodeExpandSecretRef=_secret_reference,
    ),
    of(
        _both("ISCSI"),
        _interface_name,
        needs("secretRef", is_("chapAuthDiscovery", True)),
        needs("secretRef", is_("chapAuthSession", True)),
        targetPortal=required,
        iqn=(required, form(_ISCSI_NAME)),
        initiatorName=form(_ISCSI_NAME),
        lun=_one_byte,
    ),
    of(
        "core.FCVolumeSource",
        exactly_one("targetWWNs", "wwids"),
        needs("lun", has("targetWWNs")),
        when(has("targetWWNs"), at("lun", _one_byte)),
    ),
    of("core.AWSElasticBlockStoreVolumeSource", volumeID=required, partition=_one_byte),
    of("core.GCEPersistentDiskVolumeSource", pdName=required, partition=_one_byte),
    of(
        "core.AzureDiskVolumeSource",
        when(is_("kind", "Managed"), _disk_uri("/subscriptions/")),
        when(is_not("kind", "Managed"), _disk_uri("https://")),
        diskName=required,
        diskURI=required,
        cachingMode=one_of("None", "ReadOnly", "ReadWrite"),
        kind=one_of("Shared", "Dedicated", "Managed"),
    ),
    of(_both("AzureFile"), at("secretNamespace", required), secretName=required, shareName=required),
    of(_both("CephFS"), monitors=required),
    of(_both("RBD"), monitors=required, image=required),
    of(_both("Cinder"), volumeID=required),
    of(_both("Flex"), driver=required, options=keys(_not_reserved)),
    of(_both("Glusterfs"), endpoints=required, path=required, endpointsNamespace=dns_label),
    of(_both("ScaleIO"), gateway=required, system=required, volumeName=required),
    of(_both("StorageOS"), volumeName=(required, dns_label), volumeNamespace=dns_label),
    of(
        "core.CinderVolumeSource core.StorageOSVolumeSource core.ISCSIPersistentVolumeSource",
        secretRef=requires("name"),
    ),
    of(
        "core.CinderPersistentVolumeSource core.StorageOSPersistentVolumeSource",
        secretRef=requires("name", "namespace"),
    ),
    of(
        "core.FlockerVolumeSource",
        exactly_one("datasetName", "datasetUUID"),
        datasetName=must(ids.INVALID_NAME, lambda name: "/" not in name, "may not hold '/'"),
    ),
    of("core.PhotonPersistentDiskVolumeSource", pdID=required),
    of("core.PortworxVolumeSource", volumeID=required),
    of(
        "core.QuobyteVolumeSource",
        registry=(required, form(_REGISTRIES, ids.INVALID_ADDRESS)),
        volume=required,
        tenant=at_most(64),
    ),
    of("core.VsphereVirtualDiskVolumeSource", volumePath=required),
)
