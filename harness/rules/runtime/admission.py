"""Finds workloads that Helm installs, and whose pods or claims admission then refuses."""

from collections.abc import Iterator
from dataclasses import replace

from harness.kube.defaults import with_defaults
from harness.kube.pods import Pod
from harness.lifecycle import Fault, FaultKind, outcome_of
from harness.lifecycle.admission import Refusal, claim_refusals, pod_refusals
from harness.lifecycle.admission.amounts import Amounts, amounts, shown, total
from harness.lifecycle.admission.limit_ranges import with_default_resources
from harness.lifecycle.admission.quotas import is_in_scope, pod_usage
from harness.lifecycle.store import ObjectStore
from harness.model import Finding, Manifest, Release, Severity, Trait
from harness.model.paths import dig, select
from harness.rules.causes import once_per_cause
from harness.rules.index.scaling import replicas_of
from harness.rules.index.workloads import Workloads
from harness.rules.install.missing import missing_objects
from harness.rules.rule import Rule, check

REFUSED_PODS = Rule(
    "runtime/refused-pods",
    Severity.ERROR,
    "Helm installs a workload, but Pod Security, a LimitRange or a ResourceQuota refuses its pods or their "
    "claims.",
    "correct the pod template, or the namespace's label, range or quota",
    "kind: Deployment   # its pods have hostNetwork: true\n"
    "# ...and its Namespace has the label pod-security.kubernetes.io/enforce: baseline",
)
MISSING_CLASS = Rule(
    "runtime/missing-class",
    Severity.WARNING,
    "A workload names a PriorityClass or RuntimeClass that nothing creates, and admission refuses its pods "
    "without it.",
    "create the class in the chart, or declare it under the cluster's `objects`",
    "priorityClassName: urgent   # no such PriorityClass is rendered",
    traits=(Trait.MISSING_OBJECT,),
)


@check(REFUSED_PODS, MISSING_CLASS)
def refused_pods(release: Release) -> Iterator[Finding]:
    # Helm itself fails on a bare Pod or a hook, which the install/ rules report.
    pods = [pod for pod in release.derived(Workloads).pods if pod.path and not pod.owner.hooks]
    if not pods:
        return
    outcome = outcome_of(release)
    absent, admitted = [], []
    for pod in pods:
        refusals = list(_refusals(pod, outcome.store))
        admitted += [] if refusals else [pod]
        for refusal in refusals:
            if not refusal.missing:
                is_idle = replicas_of(release, pod.owner).most == 0 or dig(pod.owner.body, "spec", "suspend")
                message = f"admission refuses its pods: {refusal.message}"
                severity = Severity.WARNING if is_idle else None
                yield REFUSED_PODS.finding(pod.owner, refusal.path, message, severity=severity)
            # The ref/ rules report a missing account.
            elif refusal.missing.kind != "ServiceAccount":
                fault = Fault(FaultKind.MISSING_OBJECT, pod.owner, refusal.path, refusal.message)
                absent.append(fault._replace(missing=refusal.missing))
    yield from once_per_cause(
        (fault.missing, MISSING_CLASS.finding(fault.manifest, fault.path, _lacking(fault)))
        for fault in missing_objects(release, replace(outcome, faults=absent))
    )
    yield from _over_quota(release, admitted, outcome.store)


def _lacking(fault: Fault) -> str:
    return f"the release has no {fault.missing}, so admission refuses these pods unless the cluster has it"


def _refusals(pod: Pod, store: ObjectStore) -> Iterator[Refusal]:
    yield from pod_refusals(pod, store)
    for path, spec in select(pod.owner.body, "spec", "volumeClaimTemplates", "*", "spec"):
        if isinstance(spec, dict):
            yield from claim_refusals(spec, path, store.identity(pod.owner).namespace, store)


def _over_quota(release: Release, pods: list[Pod], store: ObjectStore) -> Iterator[Finding]:
    """Report each quota that one pod fits, but not all the replicas that run side by side."""
    lasting = [pod for pod in pods if pod.owner.kind in ("Deployment", "StatefulSet", "ReplicaSet")]
    for namespace in dict.fromkeys(release.namespace_of(pod.owner) for pod in lasting):
        for quota in store.of_kind("ResourceQuota", namespace):
            used: Amounts = {}
            hard = amounts(quota.body, "spec", "hard")
            for pod in (each for each in lasting if release.namespace_of(each.owner) == namespace):
                used = total(used, _usage(release, pod, quota, store))
                if name := next((name for name in hard if used.get(name, 0) > hard[name]), None):
                    message = (
                        f"admission refuses some of its pods: the ResourceQuota {quota.name!r} allows "
                        f"{shown(hard[name])} of {name}, and the release's replicas need {shown(used[name])}"
                    )
                    yield REFUSED_PODS.finding(pod.owner, ("spec", "replicas"), message)
                    break


def _usage(release: Release, pod: Pod, quota: Manifest, store: ObjectStore) -> Amounts:
    """Return what the workload's least number of pods counts for in a quota."""
    alone = Manifest({"apiVersion": "v1", "kind": "Pod", "spec": pod.spec})
    created = pod._replace(spec=with_defaults(alone, store.minor)["spec"])
    spec = with_default_resources(created, release.namespace_of(pod.owner), store).spec
    count = replicas_of(release, pod.owner).least if is_in_scope(quota, spec) else 0
    return {name: amount * count for name, amount in pod_usage(spec).items()}
