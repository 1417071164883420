"""Finds containers that elect a leader without the right to hold the lock."""

import re
from collections.abc import Iterator

from harness.kube.flags import CommandLine, Flag, command_line
from harness.kube.pods import Pod
from harness.model import Finding, Release, Severity
from harness.rules.index.grants import Grants, PolicyRule
from harness.rules.index.inventory import Inventory
from harness.rules.index.workloads import Workloads, account_of
from harness.rules.rule import Rule, check

LEADER_ELECTION = Rule(
    "rbac/leader-election",
    Severity.WARNING,
    "A container turns leader election on, but its account may not get, create and update the lock, "
    "so it waits for ever.",
    "grant get, create and update on `leases` in `coordination.k8s.io`; "
    "`create` can't be limited by resourceNames",
    "args: [--leader-elect]   # and no role mentions leases",
)

_SWITCH = re.compile(r"(?:enable-)?leader-?elect(?:ion)?(?:[-.]enabled?)?", re.IGNORECASE)
_SETTING = re.compile(r"leader-elect(?:ion)?-(?:resource-)?(lock|name|id|namespace)")
_LOCKS = {"leases": "coordination.k8s.io", "configmaps": "", "endpoints": ""}
_ROLES_WITH_NO_LOCK = (
    "extension-apiserver-authentication-reader",
    "system:auth-delegator",
    "system:volume-scheduler",
    "view",
)
# This role may create any lease, but may hold only the default scheduler's.
_SCHEDULER_ROLE = "system:kube-scheduler"
_SCHEDULER_RULES = [
    PolicyRule((), (_LOCKS["leases"],), ("leases",), ("create",), ()),
    PolicyRule((), (_LOCKS["leases"],), ("leases",), ("get", "update"), ("kube-scheduler",)),
]


@check(LEADER_ELECTION)
def leader_election(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        for container in pod.containers if "lect" in pod.owner.text else ():
            line = command_line(container)
            switches = [flag for flag in line.flags if _SWITCH.fullmatch(flag.name)]
            # With a kubeconfig, the program acts as someone else.
            elects = switches and _is_on(switches[-1]) and not line.value("kubeconfig")
            if elects and (lacking := _missing_right(release, pod, line)):
                account = f"ServiceAccount {account_of(pod)!r}"
                message = f"--{switches[-1].name} is on, but {account} may not {lacking}"
                yield LEADER_ELECTION.finding(pod.owner, switches[-1].path, message)


def _is_on(flag: Flag) -> bool:
    return flag.known and (flag.value or "true").lower() in ("true", "1", "t")


def _missing_right(release: Release, pod: Pod, line: CommandLine) -> str | None:
    flags = (flag for flag in line.flags if flag.known and flag.value)
    settings = {match[1]: flag.value or "" for flag in flags if (match := _SETTING.fullmatch(flag.name))}
    rules = _rules_in(release, pod, settings.get("namespace"))
    if rules is None:
        return None
    name = settings.get("name") or settings.get("id")
    missing = {
        resource: [verb for verb in ("get", "create", "update") if not _allowed(rules, verb, resource, name)]
        for resource in _LOCKS
    }
    # `configmapsleases` needs both; with no such flag, the program may use any one kind of lock.
    chosen = [resource for resource in _LOCKS if resource in settings.get("lock", "")]
    if not chosen and not all(missing.values()):
        return None
    lacking = next((resource for resource in chosen or ["leases"] if missing[resource]), None)
    return lacking and f"{' or '.join(missing[lacking])} {lacking}" + (f" named {name!r}" if name else "")


def _rules_in(release: Release, pod: Pod, namespace: str | None) -> list[PolicyRule] | None:
    """Return the rules of the pod's account, or None if some may come from outside the release."""
    bindings = release.derived(Grants).bindings_of(pod)
    account = release.derived(Inventory).find(
        "ServiceAccount", release.namespace_of(pod.owner), account_of(pod)
    )
    if not bindings or account is None or account in release.derived(Inventory).declared:
        return None
    rules = []
    for binding in bindings:
        if binding.role_name == _SCHEDULER_ROLE:
            rules += _SCHEDULER_RULES
        elif binding.rules is None and binding.role_name not in _ROLES_WITH_NO_LOCK:
            return None
        elif namespace is None or binding.namespace in ("", namespace):
            rules += binding.rules or []
    return rules


def _allowed(rules: list[PolicyRule], verb: str, resource: str, name: str | None) -> bool:
    return any(
        rule.allows(verb, _LOCKS[resource], resource)
        and (not rule.names or (verb != "create" and (name is None or name in rule.names)))
        for rule in rules
    )
