"""Checks PodSecurityPolicies, which Kubernetes had until 1.24."""

from collections.abc import Iterator

from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import alone, distinct, needs, never_when, not_above
from harness.rules.api.table import Condition, at, each, is_, of, when
from harness.rules.api.tables.volume_drivers import SHARED_SOURCES, driver_name
from harness.rules.api.values import dns_subdomain, form, no_backsteps, not_negative, one_of, required

_VOLUMES = (
    *(
        "*",
        "emptyDir",
        "configMap",
        "secret",
        "persistentVolumeClaim",
        "projected",
        "downwardAPI",
        "ephemeral",
    ),
    *("gitRepo", "cephFS", *(source for source in SHARED_SOURCES if source != "cephfs")),
)
_SYSCTL_PATTERN = Syntax(
    "a sysctl pattern",
    r"(?:(?![-_])[-_a-z0-9]+(?<![-_])\.)*(?:(?![-_])[-_a-z0-9]+(?<![-_])|(?:[a-z0-9][-_a-z0-9]*)?\*)",
    "write it like net.core.somaxconn or net.*",
    253,
)
_SECCOMP = "seccomp.security.alpha.kubernetes.io/"
_APP_ARMOR = "apparmor.security.beta.kubernetes.io/"
_PROFILES = {
    _SECCOMP: ("runtime/default", "docker/default", "unconfined"),
    _APP_ARMOR: ("runtime/default", "unconfined", ""),
}
_ALLOWS_ALL = Condition(
    lambda spec: "*" in spec.get("allowedCapabilities", ()), "allowedCapabilities holds *"
)


def _profiles(annotations: Node) -> Iterator[FieldFault]:
    for prefix, known in _PROFILES.items():
        default, allowed = (
            annotations.entry(prefix + name) for name in ("defaultProfileName", "allowedProfileNames")
        )
        named = [default] if default.value else []
        named += [allowed.holding(name) for name in allowed.value.split(",")] if allowed.value else []
        for profile in named:
            any_seccomp = profile.value == "*" and profile.step == _SECCOMP + "allowedProfileNames"
            if profile.value not in known and not profile.value.startswith("localhost/") and not any_seccomp:
                message = f"{profile} is no profile: use runtime/default, unconfined or localhost/NAME"
                yield profile.fault(ids.INVALID_ANNOTATION, message)


def _capabilities(spec: Node) -> Iterator[FieldFault]:
    for capability in spec.each("defaultAddCapabilities.*", "allowedCapabilities.*"):
        if capability.value in spec.get("requiredDropCapabilities", ()):
            yield capability.fault(ids.CONFLICT, f"{capability} is also in requiredDropCapabilities")


def _sysctls(spec: Node) -> Iterator[FieldFault]:
    def covers(pattern: str, name: str) -> bool:
        return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern

    for allowed in spec["allowedUnsafeSysctls"]:
        for banned in spec["forbiddenSysctls"]:
            if covers(allowed.value, banned.value) or covers(banned.value, allowed.value):
                yield allowed.fault(ids.CONFLICT, f"{allowed} overlaps {banned}")


def _runtime_classes(options: Node) -> Iterator[FieldFault]:
    allowed, default = options["allowedRuntimeClassNames"], options["defaultRuntimeClassName"]
    for name in (*allowed, *filter(None, [default])):
        if name.value != "*" or name is default:
            yield from dns_subdomain(name)
    if default and {"*", default.value}.isdisjoint(allowed.value or ()):
        yield default.fault(ids.CONFLICT, f"{default} is not in allowedRuntimeClassNames")


_GROUP_RULES = one_of("MustRunAs", "MayRunAs", "RunAsAny")
_MUST_RUN_AS = is_("rule", "MustRunAs", "MayRunAs")

TABLE = (
    of("policy.PodSecurityPolicy", at("metadata.annotations", _profiles)),
    of(
        "policy.PodSecurityPolicySpec",
        _capabilities,
        _sysctls,
        never_when(_ALLOWS_ALL, "requiredDropCapabilities"),
        when(
            is_("defaultAllowPrivilegeEscalation", True),
            never_when(is_("allowPrivilegeEscalation", False), "defaultAllowPrivilegeEscalation"),
        ),
        volumes=each(one_of(*_VOLUMES)),
        allowedUnsafeSysctls=each(form(_SYSCTL_PATTERN)),
        forbiddenSysctls=each(form(_SYSCTL_PATTERN)),
    ),
    of(
        "policy.RunAsUserStrategyOptions",
        rule=(required, one_of("MustRunAs", "MustRunAsNonRoot", "RunAsAny")),
    ),
    of("policy.SELinuxStrategyOptions", rule=(required, one_of("MustRunAs", "RunAsAny"))),
    of(
        "policy.FSGroupStrategyOptions policy.SupplementalGroupsStrategyOptions "
        "policy.RunAsGroupStrategyOptions",
        rule=(required, _GROUP_RULES),
    ),
    of(
        "policy.RunAsGroupStrategyOptions",
        needs("ranges", _MUST_RUN_AS),
        never_when(is_("rule", "RunAsAny"), "ranges"),
    ),
    of("policy.IDRange", not_above("min", "max"), min=not_negative, max=not_negative),
    of("policy.AllowedHostPath", pathPrefix=(required, no_backsteps)),
    of("policy.AllowedFlexVolume", driver=required),
    of("policy.AllowedCSIDriver", name=(required, driver_name)),
    of(
        "policy.RuntimeClassStrategyOptions",
        _runtime_classes,
        allowedRuntimeClassNames=(alone("*"), distinct),
    ),
)
