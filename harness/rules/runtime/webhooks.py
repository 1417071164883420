"""Finds admission webhooks that must approve their own pods."""

from collections.abc import Iterator
from typing import Any

from harness.kube.pods import Pod
from harness.kube.selectors import label_selector
from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.workloads import Workloads, is_long_running
from harness.rules.rule import Rule, check

WEBHOOK_BLOCKS_ITSELF = Rule(
    "runtime/webhook-blocks-itself",
    Severity.WARNING,
    "A webhook that fails closed covers the creation of its own pods, so none can be created while none "
    "runs.",
    "leave its pods out with a `namespaceSelector` or an `objectSelector`, or set `failurePolicy: Ignore`",
    "failurePolicy: Fail\nrules: [{apiGroups: [''], operations: [CREATE], resources: [pods]}]",
)


@check(WEBHOOK_BLOCKS_ITSELF)
def webhooks(release: Release) -> Iterator[Finding]:
    inventory = release.derived(Inventory)
    for owner in inventory.rendered("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
        for path, webhook in select(owner.body, "webhooks", "*"):
            if not _fails_closed(owner, webhook) or not any(map(_covers_pods, dig_list(webhook, "rules"))):
                continue
            address = dig_map(webhook, "clientConfig", "service")
            service = inventory.find("Service", dig_text(address, "namespace"), dig_text(address, "name"))
            pods = (
                list(filter(is_long_running, release.derived(Workloads).behind(service))) if service else []
            )
            if pods and all(_selects(release, webhook, pod) for pod in pods):
                message = (
                    f"webhook {dig_text(webhook, 'name')} fails closed and covers the pods of "
                    f"{pods[0].owner.ref}, which serve it: while none runs, none can be created"
                )
                yield WEBHOOK_BLOCKS_ITSELF.finding(owner, path, message)
                break


def _fails_closed(owner: Manifest, webhook: Any) -> bool:
    default = "Ignore" if owner.api_version.endswith("beta1") else "Fail"
    return (dig(webhook, "failurePolicy") or default) == "Fail"


def _covers_pods(rule: Any) -> bool:
    wanted = {"apiGroups": "", "apiVersions": "v1", "operations": "CREATE", "resources": "pods"}
    return dig(rule, "scope") != "Cluster" and all(
        any(item in (value, "*", "*/*", "pods/*") for item in dig_list(rule, field))
        for field, value in wanted.items()
    )


def _selects(release: Release, webhook: Any, pod: Pod) -> bool:
    """Tell whether the webhook is asked about the pod. A match condition may be what leaves the pod out."""
    name = release.namespace_of(pod.owner)
    namespace = release.derived(Inventory).find("Namespace", "", name)
    labels = {**(namespace.labels if namespace else {}), "kubernetes.io/metadata.name": name}
    selector = label_selector(dig(webhook, "namespaceSelector"))
    # `--create-namespace` sets the label `name`, and a Job of the release may set any other.
    exempted = any(
        requirement.key not in labels
        and (
            name in requirement.values
            or requirement.key.rpartition("/")[2] in release.derived(Workloads).words
        )
        for requirement in selector.requirements
    )
    return (
        not exempted
        and not dig(webhook, "matchConditions")
        and selector.matches(labels)
        and label_selector(dig(webhook, "objectSelector")).matches(pod.labels)
    )
