"""Checks security contexts, and the annotations that came before their profile fields."""

from collections.abc import Iterator

from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, quoted
from harness.rules.api.relations import needs, never_when, only_when, unique
from harness.rules.api.table import at, before, each, is_, of, since, when
from harness.rules.api.values import at_most, descending_path, form, must, one_of, required, trimmed, user_id

_SEGMENT = "(?![-_])[-_a-z0-9]+(?<![-_])"
_SYSCTL = Syntax(
    "a sysctl's name", rf"{_SEGMENT}(?:[./]{_SEGMENT})*", "write it like net.core.somaxconn", 253
)
_IPC_SYSCTLS = frozenset(
    f"kernel.{name}"
    for name in (
        "sem",
        "shm",
        "shmall",
        "shmmax",
        "shmmni",
        "shm_rmid_forced",
        "msg",
        "msgmax",
        "msgmnb",
        "msgmni",
    )
)
_POD_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod"
_SECCOMP = "container.seccomp.security.alpha.kubernetes.io/"
_APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_PROFILE_TYPES = {
    "runtime/default": "RuntimeDefault",
    "docker/default": "RuntimeDefault",
    "unconfined": "Unconfined",
}
_LOCAL = "localhost/"


def containers_of(pod: Node) -> list[Node]:
    return pod.each("containers.*", "initContainers.*")


def _escalation(context: Node) -> Iterator[FieldFault]:
    if context.get("allowPrivilegeEscalation") is False:
        if context.get("privileged"):
            yield context.fault(
                ids.CONFLICT, "a privileged container can't have allowPrivilegeEscalation: false"
            )
        if "CAP_SYS_ADMIN" in context.get("capabilities.add", ()):
            yield context.fault(ids.CONFLICT, "CAP_SYS_ADMIN can't go with allowPrivilegeEscalation: false")


def _host_sysctls(pod: Node) -> Iterator[FieldFault]:
    for name in pod.each("securityContext.sysctls.*.name"):
        dotted = name.value.replace("/", ".")
        if pod.get("hostNetwork") and dotted.startswith("net."):
            yield name.fault(ids.CONFLICT, f"the sysctl {name.value} can't be set when hostNetwork is true")
        if pod.get("hostIPC") and (dotted in _IPC_SYSCTLS or dotted.startswith("fs.mqueue.")):
            yield name.fault(ids.CONFLICT, f"the sysctl {name.value} can't be set when hostIPC is true")


def _unmasked_proc(pod: Node) -> Iterator[FieldFault]:
    for container in containers_of(pod) if pod.get("hostUsers", True) else ():
        if (mount := container["securityContext.procMount"]).value == "Unmasked":
            yield mount.fault(
                ids.CONFLICT, "procMount may be Unmasked only when the pod's hostUsers is false"
            )


def _profile_annotations(pod: Node) -> Iterator[FieldFault]:
    for annotation in pod["metadata.annotations"]:
        key, value = str(annotation.step), annotation.value
        if key == _POD_SECCOMP or key.startswith(_SECCOMP):
            if value.startswith(_LOCAL):
                yield from descending_path(annotation.holding(value.removeprefix(_LOCAL)))
            elif value not in _PROFILE_TYPES:
                yield _unknown_profile(annotation)
        elif key.startswith(_APP_ARMOR):
            name = key.removeprefix(_APP_ARMOR)
            if all(container.get("name") != name for container in containers_of(pod["spec"])):
                yield annotation.fault(ids.INVALID_ANNOTATION, f"the pod has no container {quoted(name)}")
            elif value not in ("", "runtime/default", "unconfined") and not value.startswith(_LOCAL):
                yield _unknown_profile(annotation)


def _unknown_profile(annotation: Node) -> FieldFault:
    message = f"{quoted(annotation.value)} is no profile: use runtime/default, unconfined or localhost/NAME"
    return annotation.fault(ids.INVALID_ANNOTATION, message)


def _profiles_agree(pod: Node) -> Iterator[FieldFault]:
    annotations, context = pod.get("metadata.annotations"), pod["spec.securityContext"]
    if not annotations:
        return
    pairs = [(_POD_SECCOMP, context["seccompProfile"])]
    for container in containers_of(pod["spec"]):
        name, own = container.get("name", ""), container["securityContext"]
        # For a Pod, the server first fills the container's field from the annotation.
        inherited = own["appArmorProfile"] if pod.kind == "Pod" else context["appArmorProfile"]
        pairs += [
            (_SECCOMP + name, own["seccompProfile"]),
            (_APP_ARMOR + name, own["appArmorProfile"] or inherited),
        ]
    for key, profile in pairs:
        if profile and (annotated := annotations.get(key)) is not None:
            local = annotated == _LOCAL + profile.get("localhostProfile", "")
            if profile.get("type") != ("Localhost" if local else _PROFILE_TYPES.get(annotated)):
                yield profile.fault(ids.CONFLICT, f"{profile.name} differs from the annotation {key}")


_no_slash = must(ids.INVALID_NAME, lambda name: "/" not in name, "may hold '/' only from 1.25 on")
_LOCALHOST = is_("type", "Localhost")

TABLE = (
    of("core.SecurityContext core.PodSecurityContext", runAsUser=user_id, runAsGroup=user_id),
    of("core.SecurityContext", _escalation, procMount=one_of("Default", "Unmasked")),
    of(
        "core.PodSecurityContext",
        fsGroup=user_id,
        supplementalGroups=each(user_id),
        supplementalGroupsPolicy=one_of("Merge", "Strict"),
        fsGroupChangePolicy=one_of("OnRootMismatch", "Always"),
        seLinuxChangePolicy=(one_of("Recursive", "MountOption"), before(37, one_of("Recursive"))),
        sysctls=unique("*.name"),
    ),
    of("core.Sysctl", name=(required, form(_SYSCTL), before(25, _no_slash))),
    of(
        "core.SeccompProfile core.AppArmorProfile",
        needs("localhostProfile", _LOCALHOST),
        only_when(_LOCALHOST, "localhostProfile"),
        type=(required, one_of("RuntimeDefault", "Localhost", "Unconfined")),
    ),
    of("core.SeccompProfile", localhostProfile=descending_path),
    of("core.AppArmorProfile", at("localhostProfile", required, trimmed, at_most(4095))),
    of(
        "core.PodSpec",
        when(is_("shareProcessNamespace", True), never_when(is_("hostPID", True), "shareProcessNamespace")),
        never_when(is_("hostUsers", False), "hostNetwork", "hostPID", "hostIPC"),
        since(
            34,
            never_when(
                is_("hostUsers", False), "containers.*.volumeDevices", "initContainers.*.volumeDevices"
            ),
        ),
        since(29, _host_sysctls),
        since(33, _unmasked_proc),
    ),
    of("core.Pod core.PodTemplateSpec", _profile_annotations, _profiles_agree),
)
