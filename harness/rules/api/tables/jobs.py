"""Checks Jobs, with their failure and success policies."""

import re
from collections.abc import Iterator

from harness.gocompat import names
from harness.kube.selectors import label_selector
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, quoted
from harness.rules.api.relations import (
    at_least_one,
    distinct,
    exactly_one,
    needs,
    not_above,
    only_when,
)
from harness.rules.api.table import Condition, at, has, is_, kind_is, of, when
from harness.rules.api.tables.metadata import final_name
from harness.rules.api.tables.security import containers_of
from harness.rules.api.tables.workloads import selects_template
from harness.rules.api.values import (
    at_most,
    between,
    domain_path,
    must,
    not_negative,
    one_of,
    qualified_name,
    required,
)

_INDEXED = is_("completionMode", "Indexed")
_MANUAL = is_("manualSelector", True)
_MANY = 100_000
_HUGE = Condition(
    lambda spec: spec.get("completions", 0) > _MANY and bool(spec["backoffLimitPerIndex"]),
    f"there is a backoffLimitPerIndex and completions is over {_MANY}",
)
_UID_LABELS = ("controller-uid", "batch.kubernetes.io/controller-uid")
_NAME_LABELS = ("job-name", "batch.kubernetes.io/job-name")


def _restart_policy(spec: Node) -> Iterator[FieldFault]:
    policy = spec["template.spec.restartPolicy"]
    if policy.value == "Always":
        message = "a Job's pods need restartPolicy OnFailure or Never; it is Always, which is the default"
        yield policy.fault(ids.UNSUPPORTED_VALUE, message, "set restartPolicy: OnFailure or Never")
    elif policy.value == "OnFailure" and spec["podFailurePolicy"]:
        yield policy.fault(ids.CONFLICT, "restartPolicy must be Never when podFailurePolicy is set")


def _generated_labels(job: Node) -> Iterator[FieldFault]:
    """Check a Job against the labels and selector that the server generates without manualSelector."""
    name, spec, count = final_name(job), job["spec"], 2 if job.minor >= 27 else 1
    if not name or _MANUAL.holds(spec):
        return
    if len(name.value) > 63:
        message = (
            f"{name} has {len(name.value)} characters; it becomes the pods' job-name label, which may have 63"
        )
        yield name.fault(ids.INVALID_NAME, message)
    generated = dict.fromkeys(_NAME_LABELS[:count], name.value) | dict.fromkeys(_UID_LABELS[:count], "a UID")
    for label in spec["template.metadata.labels"]:
        if generated.get(str(label.step), label.value) != label.value:
            yield label.fault(ids.FORBIDDEN, f"the server sets the label {label.step} itself")
    if label_selector(spec.get("selector")).unmet(generated):
        message = "the server generates a Job's selector, unless manualSelector is true"
        yield spec["selector"].fault(ids.FORBIDDEN, message, "remove the selector")


def _host_names(job: Node) -> Iterator[FieldFault]:
    name, completions = final_name(job), job.get("spec.completions", 0)
    if name and _INDEXED.holds(job["spec"]) and completions > 0:
        host = f"{name.value}-{completions - 1}"
        if problem := names.is_dns_label.problem(host):
            yield name.fault(ids.INVALID_NAME, f"the last pod's host name {quoted(host)} {problem}")


def _policy_fits_job(spec: Node) -> Iterator[FieldFault]:
    declared = {container.get("name") for container in containers_of(spec["template.spec"])}
    for name in spec.each("podFailurePolicy.rules.*.onExitCodes.containerName"):
        if name.value not in declared:
            yield name.fault(
                ids.INVALID_NAME, f"the pod has no container {quoted(name.value)}", "name one of them"
            )
    for action in spec.each("podFailurePolicy.rules.*.action"):
        if action.value == "FailIndex" and not spec["backoffLimitPerIndex"]:
            yield action.fault(ids.CONFLICT, "the action FailIndex needs a backoffLimitPerIndex")


def _success_rule(rule: Node) -> Iterator[FieldFault]:
    indexes, available = rule["succeededIndexes"], rule.up.up.up.get("completions", 0)
    if indexes.value:
        spans = [
            re.fullmatch(r"\+?([0-9]{1,18})(?:-\+?([0-9]{1,18}))?", part) for part in indexes.value.split(",")
        ]
        ends = [int(end) for span in spans if span for end in span.groups() if end]
        if not all(spans) or ends != sorted(set(ends)) or ends[-1] >= available:
            message = f"{indexes} must list rising indexes and ranges below completions, like 0,2-4"
            yield indexes.fault(ids.INVALID_VALUE, message)
            return
        available = sum(int(span[2] or span[1]) - int(span[1]) + 1 for span in spans if span)
    yield from at("succeededCount", between(0, 0 if indexes.value == "" else available))(rule)


TABLE = (
    of("batch.Job", _generated_labels, _host_names),
    of(
        "batch.JobSpec",
        _restart_policy,
        _policy_fits_job,
        when(kind_is("Job"), needs("selector", _MANUAL), when(_MANUAL, selects_template)),
        needs("completions", _INDEXED),
        when(_INDEXED, at("parallelism", between(0, _MANY))),
        only_when(_INDEXED, "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"),
        needs("backoffLimitPerIndex", has("maxFailedIndexes")),
        not_above("maxFailedIndexes", "completions"),
        needs("maxFailedIndexes", _HUGE),
        when(_HUGE, at("parallelism", between(0, 10_000)), at("maxFailedIndexes", between(0, 10_000))),
        when(
            has("podFailurePolicy"),
            at("podReplacementPolicy", one_of("Failed", where="with a podFailurePolicy")),
        ),
        parallelism=not_negative,
        completions=not_negative,
        activeDeadlineSeconds=not_negative,
        backoffLimit=not_negative,
        backoffLimitPerIndex=not_negative,
        maxFailedIndexes=between(0, _MANY),
        ttlSecondsAfterFinished=not_negative,
        completionMode=one_of("NonIndexed", "Indexed"),
        podReplacementPolicy=one_of("TerminatingOrFailed", "Failed"),
        managedBy=(domain_path, at_most(63)),
    ),
    of("batch.PodFailurePolicy", rules=at_most(20)),
    of(
        "batch.PodFailurePolicyRule",
        exactly_one("onExitCodes", "onPodConditions"),
        action=(required, one_of("FailJob", "FailIndex", "Ignore", "Count")),
        onPodConditions=at_most(20),
    ),
    of(
        "batch.PodFailurePolicyOnExitCodesRequirement",
        when(
            is_("operator", "In"),
            at("values.*", must(ids.OUT_OF_RANGE, bool, "is success, so `In` can't list it")),
        ),
        operator=(required, one_of("In", "NotIn")),
        values=(
            required,
            at_most(255),
            distinct,
            must(ids.INVALID_VALUE, lambda codes: codes == sorted(codes), "must be in rising order"),
        ),
    ),
    of(
        "batch.PodFailurePolicyOnPodConditionsPattern",
        type=(required, qualified_name),
        status=one_of("True", "False", "Unknown"),
    ),
    of("batch.SuccessPolicy", rules=(required, at_most(20))),
    of("batch.SuccessPolicyRule", at_least_one("succeededCount", "succeededIndexes"), _success_rule),
)
