"""Models the PodSecurity plugin, which holds pods to the standard that their namespace's labels name."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.kube.pods import Pod
from harness.lifecycle.admission.refusal import Refusal
from harness.lifecycle.store import ObjectStore
from harness.model import FieldPath, Key, Manifest, format_path
from harness.model.paths import dig, dig_map, select

_PLUGIN = "PodSecurity"
_PREFIX = "pod-security.kubernetes.io/"
_ON_SINCE = 23
_LEVELS = ("privileged", "baseline", "restricted")
_MODES = ("enforce", "audit", "warn")
_VERSION = re.compile(r"latest|v1\.(0|[1-9][0-9]{0,8})")
_APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_CONFINED = ("RuntimeDefault", "Localhost")
_CAPABILITIES = (
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
)
_VOLUME_FIELDS = (
    *("name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim"),
    *("projected", "secret"),
)
# Each with the version of the standard that first allows it.
_SELINUX_TYPES = {"container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_SYSCTLS = {
    "kernel.shm_rmid_forced": 0,
    **{
        f"net.ipv4.{name}": since
        for since, names in {
            0: "ip_local_port_range ip_unprivileged_port_start ping_group_range tcp_syncookies",
            27: "ip_local_reserved_ports",
            29: "tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes tcp_keepalive_time",
            32: "tcp_rmem tcp_wmem",
        }.items()
        for name in names.split()
    },
}
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop")
_HOSTS_FORBIDDEN_SINCE = 34
_USER_NAMESPACES_RELAX_SINCE = 35


class Level(NamedTuple):
    name: str
    minor: int
    """This is the minor version of the Pod Security Standard."""
    namespace: str


def enforced_level(namespace: str, store: ObjectStore) -> Level | None:
    found = store.find("Namespace", "", namespace)
    name = found and found.labels.get(f"{_PREFIX}enforce")
    if not found or name not in _LEVELS[1:] or store.minor < _ON_SINCE:
        return None
    version = _VERSION.fullmatch(str(found.labels.get(f"{_PREFIX}enforce-version")))
    return Level(
        str(name), min(int(version[1]), store.minor) if version and version[1] else store.minor, namespace
    )


def label_refusals(namespace: Manifest, old: Manifest | None) -> Iterator[Refusal]:
    for mode in _MODES:
        for key, allowed in (
            (mode, "privileged, baseline or restricted"),
            (f"{mode}-version", "latest or v1.N"),
        ):
            value = namespace.labels.get(_PREFIX + key)
            is_valid = value in _LEVELS if key == mode else _VERSION.fullmatch(str(value))
            if (
                isinstance(value, str)
                and not is_valid
                and not (old and old.labels.get(_PREFIX + key) == value)
            ):
                path = "metadata", "labels", Key(_PREFIX + key)
                yield Refusal(_PLUGIN, path, f"Pod Security refuses the label's value: it must be {allowed}")


def pod_refusals(pod: Pod, level: Level) -> Iterator[Refusal]:
    """Yield one refusal that names all that a pod, which must have its defaults, does against the level."""
    faults = dict(_baseline(pod, level.minor))
    if level.name == "restricted":
        faults |= _restricted(pod, level.minor)
    if faults:
        start = len(pod.path) + 1
        listed = "; ".join(f"{format_path(path[start:] or path)} {why}" for path, why in faults.items())
        message = f"the namespace {level.namespace!r} enforces the Pod Security level {level.name}: {listed}"
        yield Refusal(_PLUGIN, next(iter(faults)), message)


def _in_pod(pod: Pod, field: str) -> list[tuple[FieldPath, Any]]:
    return list(select(pod.spec, *field.split("."), at=(*pod.path, "spec")))


def _in_containers(pod: Pod, field: str) -> list[tuple[FieldPath, Any]]:
    return [found for path, body in pod.containers for found in select(body, *field.split("."), at=path)]


def _in_contexts(pod: Pod, field: str) -> list[tuple[FieldPath, Any]]:
    return _in_pod(pod, f"securityContext.{field}") + _in_containers(pod, f"securityContext.{field}")


def _only(found: list[tuple[FieldPath, Any]], *allowed: object) -> Iterator[tuple[FieldPath, str]]:
    """Yield the fields that are set to anything but an allowed value."""
    return ((path, "is forbidden") for path, value in found if value not in ("", *allowed))


def _has_own_users(pod: Pod, minor: int) -> bool:
    return pod.spec.get("hostUsers") is False and minor >= _USER_NAMESPACES_RELAX_SINCE


def _baseline(pod: Pod, minor: int) -> Iterator[tuple[FieldPath, str]]:
    for field in "hostNetwork", "hostPID", "hostIPC", "volumes.*.hostPath":
        yield from _only(_in_pod(pod, field), False)
    if not pod.spec.get("hostNetwork"):
        yield from _only(_in_containers(pod, "ports.*.hostPort"), 0)
    for field in "privileged", "windowsOptions.hostProcess", "seLinuxOptions.user", "seLinuxOptions.role":
        yield from _only(_in_contexts(pod, field), False)
    yield from _only(_in_contexts(pod, "capabilities.add.*"), *_CAPABILITIES)
    yield from _only(_in_contexts(pod, "appArmorProfile.type"), *_CONFINED)
    yield from _only(_in_contexts(pod, "seccompProfile.type") if minor >= 19 else [], *_CONFINED)
    yield from _only([] if _has_own_users(pod, minor) else _in_contexts(pod, "procMount"), "Default")
    for field, table in ("seLinuxOptions.type", _SELINUX_TYPES), ("sysctls.*.name", _SYSCTLS):
        yield from _only(_in_contexts(pod, field), *(name for name, since in table.items() if since <= minor))
    for handler in _HANDLERS if minor >= _HOSTS_FORBIDDEN_SINCE else ():
        for action in "httpGet", "tcpSocket":
            yield from _only(_in_containers(pod, f"{handler}.{action}.host"))
    for key, value in dig_map(pod.owner.body, *pod.path, "metadata", "annotations").items():
        if key.startswith(_APP_ARMOR) and not re.fullmatch("|runtime/default|localhost/.*", str(value or "")):
            yield (*pod.path, "metadata", "annotations", Key(key)), "is forbidden"


def _restricted(pod: Pod, minor: int) -> Iterator[tuple[FieldPath, str]]:
    for path, volume in _in_pod(pod, "volumes.*"):
        yield from (((*path, field), "is forbidden") for field in volume if field not in _VOLUME_FIELDS)
    demands: list[tuple[str, tuple[object, ...], str]] = []
    if not _has_own_users(pod, minor):
        yield from _only(_in_contexts(pod, "runAsNonRoot"), True)
        yield from (
            (path, "is 0") for path, user in _in_contexts(pod, "runAsUser") if minor >= 23 and not user
        )
        demands.append(("runAsNonRoot", (True,), "must be true"))
    if dig(pod.spec, "os", "name") != "windows" or minor < 25:
        demands += [("allowPrivilegeEscalation", (False,), "must be false")] * (minor >= 8)
        demands += [("seccompProfile.type", _CONFINED, "must be RuntimeDefault or Localhost")] * (minor >= 19)
        for path, container in pod.containers if minor >= 22 else ():
            if "ALL" not in (dig(container, "securityContext", "capabilities", "drop") or ()):
                yield (*path, "securityContext", "capabilities", "drop"), "must have ALL"
        yield from _only(_in_contexts(pod, "capabilities.add.*") if minor >= 22 else [], "NET_BIND_SERVICE")
    for field, allowed, why in demands:
        steps = "securityContext", *field.split(".")
        for path, container in pod.containers:
            own = dig(container, *steps)
            if (dig(pod.spec, *steps) if own is None else own) not in allowed:
                yield (*path, *steps), why
