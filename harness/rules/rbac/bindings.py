"""Finds bindings to roles or accounts that aren't there, and accounts that their pods don't use."""

from collections.abc import Iterator

from harness.model import Finding, Release, Severity
from harness.rules.index.grants import Grants
from harness.rules.index.inventory import Inventory
from harness.rules.index.known import COMMON_SYSTEM_ROLES, IN_ONE_NAMESPACE
from harness.rules.index.references import Reference, references, resolved
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import Workloads, account_of
from harness.rules.names import typo_of
from harness.rules.ref.missing import belongs_to, explain_absence, is_absent, is_unused
from harness.rules.ref.namespaces import NAMESPACE
from harness.rules.rule import Rule, check

MISSING_ROLE = Rule(
    "rbac/missing-role",
    Severity.ERROR,
    "A binding names a role that neither the release nor Kubernetes has. It is an error if the role is "
    "there under another name or kind, otherwise a warning.",
    "correct roleRef, or render the binding under the same condition as the role",
    "roleRef: {kind: ClusterRole, name: web}   # the chart renders a Role",
)
MISSING_ACCOUNT = Rule(
    "rbac/missing-account",
    Severity.ERROR,
    "A binding names a ServiceAccount that is not in the release and that no pod runs as. It is an error "
    "if the account is there under another name, otherwise a warning.",
    "take the subject's name and namespace from the helpers that the ServiceAccount and the pods use",
    "subjects:\n  - {kind: ServiceAccount, name: web}   # rendered as my-release-web",
)
UNUSED_ACCOUNT = Rule(
    "rbac/unused-account",
    Severity.WARNING,
    "A workload's own ServiceAccount is given roles, but its pods run as another account that has none.",
    "use the same helper for `serviceAccountName`, the ServiceAccount and the binding's subject",
    "kind: Deployment   # has no serviceAccountName, so its pods run as `default`",
)
UNBOUND_ROLE = Rule(
    "rbac/unbound-role",
    Severity.WARNING,
    "A role is named after a workload, but no binding gives it to anyone, and the workload has no other.",
    "render the binding under the same condition as the role",
    "{{- if .Values.serviceAccount.create }}   # the role needs only rbac.create\nkind: RoleBinding",
)


@check(MISSING_ROLE, MISSING_ACCOUNT, NAMESPACE)
def bindings(release: Release) -> Iterator[Finding]:
    for reference in release.derived(references):
        if reference.path[0] == "roleRef":
            yield from _role(release, reference)
        elif reference.path[0] == "subjects" and reference.kind == "ServiceAccount":
            yield from _subject(release, reference)


def _role(release: Release, reference: Reference) -> Iterator[Finding]:
    source, path, _, kind, name, namespace, *_ = reference
    inventory = release.derived(Inventory)
    if kind not in ("Role", "ClusterRole") or inventory.find(kind, namespace, name):
        return
    if kind == "ClusterRole" and ("Role", name) in IN_ONE_NAMESPACE:
        message = f"the built-in {name!r} is a Role in namespace kube-system, not a ClusterRole"
        yield MISSING_ROLE.finding(source, ("roleRef", "kind"), message)
    elif kind == "Role" and name in COMMON_SYSTEM_ROLES:
        message = f"the built-in {name!r} is a ClusterRole, not a Role"
        yield MISSING_ROLE.finding(source, ("roleRef", "kind"), message)
    elif meant := typo_of(name, COMMON_SYSTEM_ROLES):
        message = f"there is no {reference}; did you mean the built-in {meant!r}?"
        yield MISSING_ROLE.finding(source, path, message)
    elif is_absent(release, reference) and not name.startswith("system:"):
        yield from explain_absence(release, reference, MISSING_ROLE, "so the binding grants nothing")


def _subject(release: Release, reference: Reference) -> Iterator[Finding]:
    # An account that a pod runs as is reported on the pod.
    if is_absent(release, reference) and (reference.namespace, reference.name) not in release.derived(
        _run_as
    ):
        yield from explain_absence(release, reference, MISSING_ACCOUNT, "so nobody gets the role")


def _run_as(release: Release) -> frozenset[tuple[str, str]]:
    return frozenset(
        (release.namespace_of(pod.owner), account_of(pod)) for pod in release.derived(Workloads).pods
    )


@check(UNUSED_ACCOUNT)
def unused_accounts(release: Release) -> Iterator[Finding]:
    bound = {target for reference, target in release.derived(resolved) if reference.path[0] == "subjects"}
    if not (idle := {account for account in bound if is_unused(release, account)}):
        return
    subjects = {(ref.namespace, ref.name) for ref in release.derived(references) if ref.path[0] == "subjects"}
    inventory = release.derived(Inventory)
    for pod in release.derived(Workloads).long_running:
        namespace, used = release.namespace_of(pod.owner), account_of(pod)
        exists = used == "default" or inventory.find("ServiceAccount", namespace, used)
        if (namespace, used) in subjects or not (exists or used in release.derived(user_names)):
            continue
        accounts = (*inventory.named(pod.owner.name), *inventory.neighbours("ServiceAccount", namespace))
        if own := [account for account in accounts if account in idle and belongs_to(account, pod.owner)]:
            message = f"the roles are bound to {own[0].ref}, but the pods run as {used!r}, which has none"
            yield UNUSED_ACCOUNT.finding(pod.owner, (*pod.path, "spec", "serviceAccountName"), message)


@check(UNBOUND_ROLE)
def unbound_roles(release: Release) -> Iterator[Finding]:
    grants = release.derived(Grants)
    bound = {reference.name for reference in release.derived(references) if reference.path[0] == "roleRef"}
    for pod in release.derived(Workloads).long_running:
        if pod.owner.name in bound or grants.bindings_of(pod):
            continue
        for role in release.derived(Inventory).named(pod.owner.name):
            if grants.roles.get(role) and not any("aggregate-to" in label for label in role.labels):
                message = f"no binding gives {role.ref} to {account_of(pod)!r}, which {pod.owner.ref} runs as"
                yield UNBOUND_ROLE.finding(role, ("metadata", "name"), message)
