"""Checks a pod's volumes, and how its containers mount them."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.model.spelling import did_you_mean
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, quoted
from harness.rules.api.relations import at_most_one, exactly_one, never_when, only_when, requires, unique
from harness.rules.api.table import Condition, at, in_pods, is_, of, since, when
from harness.rules.api.tables.containers import pull_policy
from harness.rules.api.tables.security import containers_of
from harness.rules.api.tables.volume_drivers import SHARED_SOURCES
from harness.rules.api.values import (
    amount_not_negative,
    between,
    descending_path,
    dns_label,
    file_in_volume,
    file_mode,
    forbidden,
    form,
    no_backsteps,
    one_of,
    required,
)

_SOURCES = (
    *("emptyDir", "configMap", "secret", "persistentVolumeClaim", "projected", "downwardAPI"),
    *("ephemeral", "image", "gitRepo", *SHARED_SOURCES),
)
_PROJECTIONS = (
    "secret",
    "configMap",
    "downwardAPI",
    "serviceAccountToken",
    "clusterTrustBundle",
    "podCertificate",
)
_RECURSIVE = is_("recursiveReadOnly", "Enabled", "IfPossible")
_PROPAGATES = Condition(lambda mount: mount.get("mountPropagation", "None") != "None", "the mount propagates")


def _declared_volumes(pod: Node) -> dict[str, dict[str, object]]:
    volumes = {volume.get("name"): volume.value for volume in pod["volumes"]}
    for name in pod.root.each("spec.volumeClaimTemplates.*.metadata.name"):
        volumes[name.value] = {"persistentVolumeClaim": {}}
    return volumes


def _uses(pod: Node) -> Iterator[FieldFault]:
    volumes = _declared_volumes(pod)
    for container in containers_of(pod):
        for name in container.each(
            "volumeMounts.*.name", "volumeDevices.*.name", "env.*.valueFrom.fileKeyRef.volumeName"
        ):
            source = volumes.get(name.value)
            if source is None:
                guess = did_you_mean(name.value, filter(None, volumes))
                yield name.fault(ids.UNDECLARED_VOLUME, f"the pod has no volume {quoted(name.value)}{guess}")
            elif name.step == "volumeName" and "emptyDir" not in source:
                yield name.fault(ids.CONFLICT, f"{name} must be an emptyDir volume")
            elif name.up.up.step == "volumeDevices" and source.keys().isdisjoint(
                ("persistentVolumeClaim", "ephemeral")
            ):
                yield name.fault(
                    ids.CONFLICT, f"the volume {quoted(name.value)} is no claim, so it can't be a device"
                )


def _mounts_and_devices(container: Node) -> Iterator[FieldFault]:
    for mount in container["volumeMounts"]:
        if mount.get("mountPropagation") == "Bidirectional" and not container.get(
            "securityContext.privileged"
        ):
            yield mount["mountPropagation"].fault(
                ids.CONFLICT, "only a privileged container may mount Bidirectional"
            )
    for name in container.each("volumeDevices.*.name"):
        if any(mount.get("name") == name.value for mount in container["volumeMounts"]):
            yield name.fault(ids.CONFLICT, f"the volume {quoted(name.value)} is both mounted and a device")


def _generated_claims(pod: Node) -> Iterator[FieldFault]:
    """Check the names of ephemeral volumes' claims, which are made from those of the pod and the volume."""
    volumes, prefix = pod.each("spec.volumes.*"), pod.get("metadata.name", "x")
    generated = {f"{prefix}-{volume.get('name')}": volume for volume in volumes if volume["ephemeral"]}
    for claim, volume in generated.items():
        yield from form(names.is_dns_subdomain)(volume["name"].holding(claim))
    for name in pod.each("spec.volumes.*.persistentVolumeClaim.claimName"):
        if name.value in generated:
            yield name.fault(ids.CONFLICT, f"{name} is the claim of one of the pod's ephemeral volumes")


def only_labels_and_annotations(metadata: Node) -> Iterator[FieldFault]:
    for field in metadata.value.keys() - {"labels", "annotations"}:
        yield from forbidden("in this template, which takes only labels and annotations")(metadata[field])


TABLE = (
    of("core.Pod", _generated_claims),
    of("core.PodSpec", _uses, volumes=unique("*.name")),
    of(
        "core.Volume", exactly_one(*_SOURCES, called="a source, such as emptyDir"), name=(required, dns_label)
    ),
    of(
        "core.Container",
        _mounts_and_devices,
        unique("volumeMounts.*.mountPath", "volumeDevices.*.devicePath"),
        volumeDevices=unique("*.name"),
    ),
    of(
        "core.VolumeMount",
        at_most_one("subPath", "subPathExpr"),
        when(
            _RECURSIVE,
            only_when(is_("readOnly", True), "recursiveReadOnly"),
            never_when(_PROPAGATES, "recursiveReadOnly"),
        ),
        name=required,
        mountPath=required,
        subPath=descending_path,
        subPathExpr=descending_path,
        mountPropagation=one_of("None", "HostToContainer", "Bidirectional"),
        recursiveReadOnly=one_of("Disabled", "IfPossible", "Enabled"),
    ),
    of("core.VolumeDevice", name=required, devicePath=(required, no_backsteps)),
    of("core.EmptyDirVolumeSource", sizeLimit=amount_not_negative),
    of("core.PersistentVolumeClaimVolumeSource", claimName=required),
    of("core.EphemeralVolumeSource", volumeClaimTemplate=required),
    of("core.PersistentVolumeClaimTemplate", metadata=only_labels_and_annotations),
    of("core.ImageVolumeSource", in_pods(requires("reference")), pullPolicy=pull_policy),
    of("core.GitRepoVolumeSource", repository=required, directory=descending_path),
    of("core.SecretVolumeSource", secretName=required, defaultMode=file_mode),
    of("core.ConfigMapVolumeSource", name=required, defaultMode=file_mode),
    of("core.KeyToPath", key=required, path=(required, file_in_volume), mode=file_mode),
    of("core.DownwardAPIVolumeSource", defaultMode=file_mode),
    of(
        "core.DownwardAPIVolumeFile",
        exactly_one("fieldRef", "resourceFieldRef"),
        at("resourceFieldRef", requires("containerName")),
        path=(required, file_in_volume),
        mode=file_mode,
    ),
    of(
        "core.ProjectedVolumeSource",
        defaultMode=file_mode,
        sources=unique(
            *(f"*.{source}.items.*.path" for source in ("secret", "configMap", "downwardAPI")),
            "*.clusterTrustBundle.path",
        ),
    ),
    of("core.VolumeProjection", at_most_one(*_PROJECTIONS)),
    of("core.SecretProjection core.ConfigMapProjection", name=required),
    of(
        "core.ServiceAccountTokenProjection",
        expirationSeconds=between(600, 2**32),
        path=(required, since(30, file_in_volume)),
    ),
    of(
        "core.ClusterTrustBundleProjection",
        exactly_one("name", "signerName"),
        at_most_one("name", "labelSelector"),
        path=(required, file_in_volume),
    ),
)
