"""Checks Deployments, DaemonSets, ReplicaSets, ReplicationControllers and StatefulSets."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.kube.selectors import label_selector, map_selector
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, listed, quoted
from harness.rules.api.relations import never_when, only_when, requires
from harness.rules.api.table import at, before, is_, kind_is, later, of, since, when
from harness.rules.api.tables.metadata import final_name
from harness.rules.api.values import (
    at_most_100_percent,
    count_or_percent,
    dns_label,
    forbidden,
    form,
    label_value,
    must,
    not_negative,
    one_of,
    percent_or_number,
    required,
)

# A pod's controller-revision-hash label is the StatefulSet's name, a dash and up to ten characters.
_LONGEST_STATEFUL_SET_NAME = 52
_SERVICE_NAME_CHECKED_SINCE = 33
_ROLLING = is_("type", "RollingUpdate")
_BOUNDED_SHARE = count_or_percent, at_most_100_percent
# What all selectors must hold from 1.26 on. Until then, a DaemonSet with such a one is merely left idle.
_invalid_selector_values = before(26, at("selector.matchExpressions.*.values.*", label_value))


def selects_template(spec: Node) -> Iterator[FieldFault]:
    if not spec["selector"] or (spec.kind == "DaemonSet" and any(_invalid_selector_values(spec))):
        return
    read = map_selector if spec.kind == "ReplicationController" else label_selector
    labels = spec["template.metadata.labels"]
    operators = "In", "NotIn", "Exists", "DoesNotExist"
    unmet = [
        need for need in read(spec.get("selector")).unmet(labels.value or {}) if need.operator in operators
    ]
    if unmet:
        found = (
            f"{need.key}={labels.value[need.key]}" if labels.entry(need.key) else f"no label {need.key}"
            for need in unmet
        )
        message = (
            f"the selector asks for {listed(unmet, 'and')}, but the pod template has {listed(found, 'and')}"
        )
        yield labels.fault(ids.SELECTOR_MISMATCH, message)


def _not_empty(selector: Node) -> Iterator[FieldFault]:
    if not selector.value:
        yield selector.fault(ids.REQUIRED, "the selector is empty: it needs matchLabels or matchExpressions")


def _deadline(spec: Node) -> Iterator[FieldFault]:
    deadline, ready = spec["progressDeadlineSeconds"], spec.get("minReadySeconds", 0)
    if deadline.value <= ready:
        message = f"{deadline} must be greater than minReadySeconds {ready}"
        yield deadline.fault(
            ids.OUT_OF_RANGE, message, "raise progressDeadlineSeconds, which is 600 by default"
        )


def _can_progress(update: Node) -> Iterator[FieldFault]:
    unavailable, surge = (percent_or_number(update.get(field)) for field in ("maxUnavailable", "maxSurge"))
    if not unavailable and not surge:
        message = "maxUnavailable may not be 0 when maxSurge is 0: no pod could ever be replaced"
        yield update["maxUnavailable"].fault(ids.CONFLICT, message, "raise one of them")
    elif unavailable and surge and update.kind == "DaemonSet":
        message = "a DaemonSet may have a maxSurge only if maxUnavailable, which is 1 by default, is 0"
        yield update["maxSurge"].fault(ids.CONFLICT, message, "set maxUnavailable: 0")


def _rolling_daemons(strategy: Node) -> Iterator[FieldFault]:
    """Check a DaemonSet's rollingUpdate, which the server looks at only when it is in use."""
    if _ROLLING.holds(strategy):
        for field in ("maxUnavailable", "maxSurge"):
            yield from at(f"rollingUpdate.{field}", *_BOUNDED_SHARE)(strategy)
        yield from _can_progress(strategy["rollingUpdate"])


def _names_pods(stateful_set: Node) -> Iterator[FieldFault]:
    name = final_name(stateful_set)
    if name and len(name.value) > _LONGEST_STATEFUL_SET_NAME:
        message = (
            f"{name} has {len(name.value)} characters; above {_LONGEST_STATEFUL_SET_NAME}, "
            "the pods' controller-revision-hash label can pass the limit of 63"
        )
        yield name.fault(ids.INVALID_NAME, message, f"shorten the name: trunc {_LONGEST_STATEFUL_SET_NAME}")
    elif name and "." in name.value:
        yield name.fault(
            ids.INVALID_NAME, f"the pods' host names start with {quoted(name.value)}, which holds a dot"
        )


_volume_name = form(names.is_dns_label, hint="change the name: it is also the name of the pods' volume")

TABLE = (
    of(
        "apps.DeploymentSpec apps.DaemonSetSpec apps.ReplicaSetSpec apps.StatefulSetSpec "
        "core.ReplicationControllerSpec",
        selects_template,
        when(kind_is("Deployment", "ReplicaSet", "StatefulSet"), _invalid_selector_values),
        when(kind_is("DaemonSet"), later("pods", _invalid_selector_values)),
        at("template.spec.restartPolicy", one_of("Always", where="outside Jobs and Pods")),
        at("template.spec.activeDeadlineSeconds", forbidden("outside Jobs and Pods")),
        selector=(required, _not_empty),
        template=required,
        replicas=not_negative,
        minReadySeconds=not_negative,
    ),
    of("apps.DeploymentSpec", _deadline, revisionHistoryLimit=not_negative),
    of(
        "apps.DeploymentStrategy",
        never_when(is_("type", "Recreate"), "rollingUpdate"),
        type=one_of("RollingUpdate", "Recreate"),
    ),
    of("apps.RollingUpdateDeployment", maxUnavailable=_BOUNDED_SHARE, maxSurge=count_or_percent),
    of("apps.DeploymentStrategy", when(_ROLLING, at("rollingUpdate", _can_progress))),
    of("apps.DaemonSetSpec", revisionHistoryLimit=not_negative),
    of("apps.DaemonSetUpdateStrategy", _rolling_daemons, type=one_of("RollingUpdate", "OnDelete")),
    of("apps.StatefulSet", later("pods", _names_pods)),
    of(
        "apps.StatefulSetSpec",
        at("volumeClaimTemplates.*.metadata", requires("name"), at("name", _volume_name)),
        podManagementPolicy=one_of("OrderedReady", "Parallel"),
        serviceName=(since(_SERVICE_NAME_CHECKED_SINCE, dns_label), later("pods", dns_label)),
    ),
    of(
        "apps.StatefulSetUpdateStrategy",
        only_when(_ROLLING, "rollingUpdate"),
        type=one_of("RollingUpdate", "OnDelete"),
    ),
    of(
        "apps.RollingUpdateStatefulSetStrategy",
        partition=not_negative,
        maxUnavailable=(*_BOUNDED_SHARE, must(ids.OUT_OF_RANGE, percent_or_number, "may not be 0")),
    ),
    of("apps.StatefulSetOrdinals", start=not_negative),
    of(
        "apps.StatefulSetPersistentVolumeClaimRetentionPolicy",
        whenDeleted=one_of("Retain", "Delete"),
        whenScaled=one_of("Retain", "Delete"),
    ),
)
