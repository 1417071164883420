"""Finds disruption budgets that let no pod be evicted."""

from collections.abc import Iterator

from harness.model import Finding, Manifest, Release, Severity, Trait
from harness.model.paths import dig, dig_map
from harness.rules.index.scaling import autoscalers, pod_count, replicas_of
from harness.rules.ref.selectors import selections
from harness.rules.rule import Rule, check

NO_EVICTION = Rule(
    "runtime/no-eviction",
    Severity.WARNING,
    "A PodDisruptionBudget allows no eviction even when all its pods are healthy, so their nodes can't be "
    "drained.",
    "use `maxUnavailable: 1`, or render the budget only when there are more replicas than it demands",
    "minAvailable: 1   # the Deployment has one replica",
    traits=(Trait.ABOUT_INPUT,),
)


@check(NO_EVICTION)
def budgets(release: Release) -> Iterator[Finding]:
    for selection in release.derived(selections):
        budget = selection.source
        if budget.kind != "PodDisruptionBudget":
            continue
        owners = [owner for owner in selection.matched if not owner.hooks and "Job" not in owner.kind]
        # A drain leaves the pods of a DaemonSet alone.
        if any(owner.kind == "DaemonSet" for owner in owners):
            continue
        total = sum(replicas_of(release, owner).least for owner in owners)
        if total > 0 and (cause := _cause(budget, total)):
            field, words = cause
            scaled = any(owner in release.derived(autoscalers) for owner in owners)
            pods = f"{total} pod{'s' if total > 1 else ''}{' at its least' if scaled else ''}"
            message = f"{words} allows no eviction from {owners[0].ref} ({pods}), so a node drain never ends"
            yield NO_EVICTION.finding(budget, ("spec", *field), message)


def _cause(budget: Manifest, total: int) -> tuple[tuple[str, ...], str] | None:
    """Return the field that forbids every eviction from so many pods, and words for it."""
    spec = dig_map(budget.body, "spec")
    least, most = dig(spec, "minAvailable"), dig(spec, "maxUnavailable")
    if least is None and most is None:
        return (), "a budget with neither minAvailable nor maxUnavailable"
    if most is None and (pod_count(least, total, round_up=True) or 0) >= total:
        return ("minAvailable",), f"minAvailable {least}"
    if least is None and pod_count(most, total, round_up=True) == 0:
        return ("maxUnavailable",), f"maxUnavailable {most}"
    return None
