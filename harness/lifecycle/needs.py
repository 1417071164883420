"""Lists the ConfigMaps, Secrets, keys and claims without which a pod can't start."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.pods import Pod
from harness.model import FieldPath, Json
from harness.model.paths import dig, dig_list, dig_map, dig_text, select

# The kind that is needed, the path to the map that names it, and the field with the name.
_Fields = tuple[tuple[str, tuple[str, ...], str], ...]
_VOLUME_NEEDS: _Fields = (
    ("ConfigMap", ("configMap",), "name"),
    ("Secret", ("secret",), "secretName"),
    ("ConfigMap", ("projected", "sources", "*", "configMap"), "name"),
    ("Secret", ("projected", "sources", "*", "secret"), "name"),
    ("PersistentVolumeClaim", ("persistentVolumeClaim",), "claimName"),
)
_CONTAINER_NEEDS: _Fields = (
    ("ConfigMap", ("env", "*", "valueFrom", "configMapKeyRef"), "name"),
    ("Secret", ("env", "*", "valueFrom", "secretKeyRef"), "name"),
    ("ConfigMap", ("envFrom", "*", "configMapRef"), "name"),
    ("Secret", ("envFrom", "*", "secretRef"), "name"),
)
# Controllers supply these a moment after the namespace or the Secret is made.
_ROOT_CERTIFICATE = ("ConfigMap", "kube-root-ca.crt")
_TOKEN_KEYS = {"kubernetes.io/service-account-token": ("token", "ca.crt", "namespace")}


class Need(NamedTuple):
    path: FieldPath
    kind: str
    name: str
    keys: dict[str, FieldPath]


def needs_of(pod: Pod) -> Iterator[Need]:
    # The kubelet leaves alone a volume that no container uses.
    used = {
        dig_text(mount, "name")
        for container in pod.containers
        for field in ("volumeMounts", "volumeDevices")
        for mount in dig_list(container.body, field)
    }
    places = [(path, body, _CONTAINER_NEEDS) for path, body in pod.containers]
    for path, volume in select(pod.spec, "volumes", "*", at=(*pod.path, "spec")):
        # The scheduler, though, waits for every claim.
        if dig_text(volume, "name") in used or dig(volume, "persistentVolumeClaim"):
            places.append((path, volume, _VOLUME_NEEDS))
    for at, body, fields in places:
        for kind, steps, field in fields:
            for path, holder in select(body, *steps, at=at):
                name = dig_text(holder, field)
                if name and not holder.get("optional") and (kind, name) != _ROOT_CERTIFICATE:
                    keys = *select(holder, "key", at=path), *select(holder, "items", "*", "key", at=path)
                    yield Need((*path, field), kind, name, {str(key): place for place, key in keys})


def keys_in(body: Json) -> set[str]:
    """Return the keys of a ConfigMap or Secret."""
    written = (key for field in ("data", "binaryData", "stringData") for key in dig_map(body, field))
    return {*written, *_TOKEN_KEYS.get(dig_text(body, "type"), ())}
