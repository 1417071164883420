"""Checks what a pod may set on Linux and on Windows."""

from collections.abc import Iterator

from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import never_when
from harness.rules.api.table import at, before, is_, of
from harness.rules.api.tables.security import containers_of
from harness.rules.api.values import at_most, dns_subdomain, forbidden, form, one_of, required

_DNS_PART = "(?!-)[a-zA-Z0-9-]{1,63}(?<!-)"
_NET_BIOS = r'(?!\.)[^\\/:*?"<>|\x00-\x1f\x7f]{1,15}'
_DOMAIN = rf"(?=[^\\]{{1,255}}\\)(?:{_NET_BIOS}|{_DNS_PART}(?:\.{_DNS_PART})*)\\"
_USER_NAME = Syntax(
    "a Windows user name",
    rf'(?:{_DOMAIN})?(?![. ]+\Z)[^"/\\:;|=,+*?<>@\[\]\x00-\x1f\x7f]{{1,104}}',
    'write USER or DOMAIN\\USER, without "/:;|=,+*?<>@[]',
)
_BOTH_LEVELS = ("appArmorProfile", "seLinuxOptions", "seccompProfile", "runAsUser", "runAsGroup")
_POD_LEVEL = (
    *("fsGroup", "fsGroupChangePolicy", "sysctls", "seLinuxChangePolicy"),
    *("supplementalGroups", "supplementalGroupsPolicy"),
)
_CONTAINER_LEVEL = (
    "capabilities",
    "readOnlyRootFilesystem",
    "privileged",
    "allowPrivilegeEscalation",
    "procMount",
)


def _in_contexts(
    both: tuple[str, ...], pod: tuple[str, ...] = (), container: tuple[str, ...] = ()
) -> list[str]:
    lists = "containers", "initContainers"
    return [
        *(f"securityContext.{field}" for field in both + pod),
        *(f"{name}.*.securityContext.{field}" for name in lists for field in both + container),
    ]


def _host_process(pod: Node) -> Iterator[FieldFault]:
    field = "securityContext.windowsOptions.hostProcess"
    shared = pod.get(field)
    settings = {container.get(field, shared or False) for container in containers_of(pod)}
    if len(settings | {shared} - {None}) > 1:
        yield pod.fault(ids.CONFLICT, "hostProcess must be the same for the pod and for all its containers")
    if True in settings and not pod.get("hostNetwork"):
        yield pod["hostNetwork"].fault(ids.REQUIRED, "hostProcess containers need hostNetwork: true")


TABLE = (
    of("core.PodOS", name=(required, one_of("linux", "windows"))),
    of(
        "core.PodSpec",
        _host_process,
        never_when(is_("os.name", "linux"), *_in_contexts(("windowsOptions",))),
        never_when(
            is_("os.name", "windows"),
            *("hostUsers", "hostPID", "hostIPC", "shareProcessNamespace", "resources"),
            *_in_contexts(_BOTH_LEVELS, _POD_LEVEL, _CONTAINER_LEVEL),
        ),
    ),
    of(
        "core.WindowsSecurityContextOptions",
        at("gmsaCredentialSpec", required, at_most(64 * 1024)),
        gmsaCredentialSpecName=dns_subdomain,
        runAsUserName=form(_USER_NAME),
        hostProcess=before(23, forbidden("before 1.23, where its feature is off by default")),
    ),
)
