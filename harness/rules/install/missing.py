"""Decides how sure it is that an object which a step lacks is absent from the real cluster too."""

import re
from collections.abc import Iterator

from harness.kube.crds import crds_by_kind
from harness.lifecycle import Fault, FaultKind, Outcome
from harness.lifecycle.needs import keys_in
from harness.lifecycle.revision import DELETE_POLICY, SUCCEEDED
from harness.lifecycle.store import Identity
from harness.model import Manifest, Release
from harness.rules.index.grants import CHANGE, CREATE, Grants
from harness.rules.index.inventory import Inventory
from harness.rules.index.user_names import default_names, user_names
from harness.rules.index.workloads import Workloads, is_long_running
from harness.rules.ref.keys import keys_of

# The ref/ rules warn of these too.
_REFERENCED = ("ServiceAccount", "ConfigMap", "Secret", "PersistentVolumeClaim")
# The namespaces and classes of platforms and common add-ons.
_COMMON = re.compile(
    r"(kube|openshift|gke|gmp|cattle|calico|tigera|knative|kata|nvidia)(-.*)?|.*-system|gvisor"
    r"|argocd|cert-manager|ingress-nginx|linkerd|logging|monitoring|observability"
)


def missing_objects(release: Release, outcome: Outcome) -> Iterator[Fault]:
    """Yield the missing objects that are worth a finding, with `unless` set on the doubtful ones."""
    for fault in outcome.faults:
        if fault.kind is not FaultKind.MISSING_OBJECT or not (missing := fault.missing):
            continue
        if release.derived(Inventory).provided(*missing[1:]):
            continue
        own = _versions(release, outcome, missing)
        former = _versions(release.previous, outcome, missing) if release.previous else []
        if fault.key:
            is_late = any(fault.key in keys_in(each.body) for each in own)
            is_static = all(keys_of(release, each) is not None for each in (*own, *former))
            if is_static and not _may_be_written(release, fault, CHANGE, hooks_only=is_late):
                yield fault._replace(message=fault.message + ": only a later step adds it" * is_late)
        elif own or former:
            unless = (
                "an earlier hook creates it"
                if _may_be_written(release, fault, CREATE, hooks_only=True)
                else ""
            )
            yield fault._replace(message=f"{fault.message}: {_why(own or former, bool(own))}", unless=unless)
        elif missing.name not in release.derived(user_names) and not _may_be_written(release, fault, CREATE):
            if _is_fixed_in_templates(release, missing):
                yield fault._replace(message=f"{fault.message}, and nothing in the release creates it")
            elif missing.kind not in _REFERENCED and not _COMMON.fullmatch(missing.name):
                yield fault._replace(message=f"the release has no {missing}", unless="the cluster has it")


def is_hook_order(release: Release, outcome: Outcome, fault: Fault) -> bool:
    """Tell whether a fault is for ref/hook-order: on an install, the pod or what it needs is a hook."""
    if outcome.command != "install" or fault.key or not (fault.missing and fault.manifest):
        return False
    versions = _versions(release, outcome, fault.missing) if fault.missing.kind in _REFERENCED else []
    return bool(versions) and any(each.hooks for each in (fault.manifest, *versions))


def _versions(release: Release, outcome: Outcome, identity: Identity) -> list[Manifest]:
    return [each for each in release.of_kind(identity.kind) if outcome.store.identity(each) == identity]


def _why(versions: list[Manifest], is_current: bool) -> str:
    if not is_current:
        return "only the previous release has it"
    if all(each.hooks for each in versions):
        if all(SUCCEEDED in str(each.annotations.get(DELETE_POLICY)) for each in versions):
            return f"it is a hook with the policy {SUCCEEDED}, so it exists only for the rest of its event"
        events = ",".join(versions[0].hooks)
        return f"it is a {events} hook, and hooks run by event, then weight, then name"
    return "it is an ordinary object, which Helm creates later"


def _may_be_written(
    release: Release, fault: Fault, verbs: tuple[str, ...], *, hooks_only: bool = False
) -> bool:
    """Tell whether a pod of the release, or an operator that acts on it, could write the missing object.

    With `hooks_only`, only a hook that is told its name counts.
    """
    assert fault.missing
    group, kind, namespace, _ = fault.missing
    resource = f"{kind.lower()}{'es' if kind.endswith('s') else 's'}.{group}".rstrip(".")
    grants = release.derived(Grants)
    # The operator for a CRD of the chart's own is among the pods below.
    operated = {(each.group, each.kind) for each in release.derived(Inventory).operator_crs}
    if not hooks_only and kind in _REFERENCED and operated - crds_by_kind(release.manifests).keys():
        return True
    return any(
        pod.owner is not fault.manifest and grants.may(pod, verbs, resource, namespace)
        for pod in release.derived(Workloads).pods
        if pod.owner.hooks or not hooks_only
        if not hooks_only or fault.missing.name in str(pod.spec)
    )


def _is_fixed_in_templates(release: Release, missing: Identity) -> bool:
    """Tell whether a template spells out the name, and nothing suggests that users bring such an object."""
    if (
        missing.kind == "Secret"
        or _COMMON.fullmatch(missing.name)
        or missing.name in release.derived(default_names)
    ):
        return False
    is_unchosen = missing.kind == "Namespace" and release.namespace == "default"
    if is_unchosen and _is_meant_for(release, missing.name):
        return False
    charts = release.source.family() if release.source else ()
    texts = [chart.text(name) for chart in charts for name in chart.templates]
    is_optional = any(re.search(rf"kind:\s*{missing.kind}\b", text) and ".Values" in text for text in texts)
    name = re.compile(rf"(?<![\w.-]){re.escape(missing.name)}(?![\w.-])")
    return not is_optional and any(name.search(text) for text in texts)


def _is_meant_for(release: Release, namespace: str) -> bool:
    """Tell whether the chart's workloads, or a command in its README, name the namespace."""
    workloads = (pod.owner for pod in release.derived(Workloads).pods if is_long_running(pod) and pod.path)
    flag = rf"(?:--namespace|\s-n)[ =]+{re.escape(namespace)}(?![\w-])"
    readme = release.source.text("README.md") if release.source else ""
    return any(each.namespace == namespace for each in workloads) or bool(re.search(flag, readme))
