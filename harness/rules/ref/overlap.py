"""Finds selectors that also capture the pods of another workload."""

from collections.abc import Iterator

from harness.kube.selectors import label_selector
from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_list
from harness.rules.causes import once_per_cause
from harness.rules.index.inventory import is_test
from harness.rules.index.workloads import Workloads, has_port, is_long_running, target_of
from harness.rules.names import MAX_CANDIDATES
from harness.rules.ref.selectors import SelectorMatch, selections
from harness.rules.rule import Rule, check

OVERLAP = Rule(
    "ref/selector-overlap",
    Severity.WARNING,
    "A selector also captures another workload's pods: a Service sends them traffic, an autoscaler counts "
    "them, or two disruption budgets cover them.",
    "add a label that tells the workloads apart, such as app.kubernetes.io/component",
    "kind: Service\nspec:\n  selector: {app: shop}   # both the web pods and the worker pods have it",
)


@check(OVERLAP)
def overlapping_selectors(release: Release) -> Iterator[Finding]:
    workloads = release.derived(Workloads)
    yield from once_per_cause(_overlapping_workloads(release, workloads))
    budgets: dict[Manifest, Manifest] = {}
    for selection in release.derived(selections):
        source = selection.source
        if source.kind == "Service" and len(selection.matched) > 1:
            yield from _misdirected_traffic(workloads, selection)
        elif source.kind == "PodDisruptionBudget":
            shared = [
                owner for owner in selection.matched if budgets.setdefault(owner, source).ref != source.ref
            ]
            if shared:
                message = (
                    f"the pods of {shared[0].ref} are also covered by {budgets[shared[0]].ref}, "
                    "and a pod with two budgets can't be evicted"
                )
                yield OVERLAP.finding(source, selection.path, message)


def _overlapping_workloads(release: Release, workloads: Workloads) -> Iterator[tuple[object, Finding]]:
    for pod in workloads.long_running:
        selector = label_selector(dig(pod.owner.body, "spec", "selector"))
        if not selector.requirements:
            continue
        captured = workloads.selected(selector, release.namespace_of(pod.owner))[:MAX_CANDIDATES]
        if others := [o.owner for o in captured if is_long_running(o) and o.owner.ref != pod.owner.ref]:
            message = f"selector {selector} also matches the pods of {others[0].ref}"
            yield frozenset(selector.requirements), OVERLAP.finding(pod.owner, ("spec", "selector"), message)


def _misdirected_traffic(workloads: Workloads, selection: SelectorMatch) -> Iterator[Finding]:
    """Report a Service that sends a numbered port's traffic to pods which don't declare that port."""
    service = selection.source
    pods = [pod for pod in workloads.behind(service)[:MAX_CANDIDATES] if not is_test(pod.owner)]
    targets = [target_of(port) for port in dig_list(service.body, "spec", "ports")]
    serving = [pod for pod in pods if any(has_port(pod, target) for target in targets)]
    numbers = [target for target in targets if isinstance(target, int)]
    idle = [pod for pod in pods if pod not in serving]
    if serving and idle and numbers:
        message = (
            f"selector {selection.selector} matches {serving[0].owner.ref} but also {idle[0].owner.ref}, "
            f"which declares no port {numbers[0]}"
        )
        yield OVERLAP.finding(service, selection.path, message)
