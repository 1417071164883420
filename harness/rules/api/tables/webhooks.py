"""Checks admission webhooks and APIServices: the objects that make the API server call out."""

import re
from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, quoted
from harness.rules.api.relations import alone, distinct, exactly_one, never_when, only_when, unique
from harness.rules.api.table import at, each, has, of, version_is, when
from harness.rules.api.values import (
    at_most,
    between,
    dns_subdomain,
    form,
    must,
    one_of,
    optional,
    port_number,
    required,
)

_SEGMENT = names.is_dns_subdomain.pattern
_SERVICE_PATH = Syntax(
    "a webhook's path",
    rf"/|(?:/{_SEGMENT})+/?",
    "start with '/', and use lower-case letters, digits, '-' and '.'",
)
_HOST = r"""(?:\[[^]/?#@]*\]|[^\x00-\x20\x7f/?#@:\\^`{|}%]+)"""
_URL = re.compile(
    rf"(?i:https)://(?:{_HOST}(?::[0-9]*)*|:[0-9]*)(?:/(?:[^\x00-\x1f\x7f?#%]|%[0-9A-Fa-f]{{2}})*)?\??#?"
)
_STABLE = version_is("v1")

_three_parts = must(
    ids.INVALID_NAME, lambda name: name.count(".") >= 2, "needs three parts: check.example.com"
)
_version_name = form(names.is_dns1035_label)
_known_review = must(
    ids.UNSUPPORTED_VALUE, lambda versions: {"v1", "v1beta1"} & set(versions), "must hold v1 or v1beta1"
)
match_policy = one_of("Equivalent", "Exact")
failure_policy = one_of("Fail", "Ignore")


def _url(node: Node) -> Iterator[FieldFault]:
    # The URL is not shown: it may hold a password.
    if not _URL.fullmatch(node.value):
        yield node.fault(
            ids.INVALID_ADDRESS, "url must be https://host/path, with no user, query or fragment"
        )


def _overlaps(resources: Node) -> Iterator[FieldFault]:
    """Report resources that a wildcard covers. The server sees only the wildcards that stand before them."""
    yield from alone("*/*")(resources)
    whole = [name for name in resources.value if name and "/" not in name]
    if "*" in whole and whole[-1] != "*":
        yield resources.fault(ids.CONFLICT, f'resources holds "*", which covers {quoted(whole[-1])}')
    for index, entry in enumerate(resources):
        name, slash, part = entry.value.partition("/")
        if slash and (cover := {f"{name}/*", f"*/{part}"}.intersection(resources.value[:index])):
            yield entry.fault(ids.CONFLICT, f"{entry} is covered by {quoted(min(cover))}")


def _api_service_name(service: Node) -> Iterator[FieldFault]:
    name, spec = service["metadata.name"], service["spec"]
    expected = f"{spec.get('version', '')}.{spec.get('group', '')}"
    if name.value != expected:
        yield name.fault(
            ids.INVALID_NAME, f"an APIService is named VERSION.GROUP, here {quoted(expected)}", "rename it"
        )
    if not spec["group"] and spec.get("version") != "v1":
        yield spec["group"].fault(ids.REQUIRED, "group is required, and is missing or empty")


TABLE = (
    of(
        "admissionregistration.MutatingWebhookConfiguration "
        "admissionregistration.ValidatingWebhookConfiguration",
        when(_STABLE, unique("webhooks.*.name")),
    ),
    of(
        "admissionregistration.MutatingWebhook admissionregistration.ValidatingWebhook",
        when(_STABLE, at("sideEffects", one_of("None", "NoneOnDryRun"))),
        name=(required, dns_subdomain, _three_parts),
        admissionReviewVersions=(required, distinct, each(_version_name), _known_review),
        sideEffects=(required, one_of("None", "NoneOnDryRun", "Some", "Unknown")),
        failurePolicy=failure_policy,
        matchPolicy=match_policy,
        reinvocationPolicy=one_of("Never", "IfNeeded"),
        timeoutSeconds=between(1, 30),
        matchConditions=(at_most(64), unique("*.name")),
    ),
    of("admissionregistration.WebhookClientConfig", exactly_one("url", "service"), url=_url),
    of(
        "admissionregistration.ServiceReference apiregistration.ServiceReference",
        name=required,
        namespace=required,
        port=port_number,
        path=optional(form(_SERVICE_PATH, ids.INVALID_PATH)),
    ),
    of(
        "admissionregistration.RuleWithOperations admissionregistration.NamedRuleWithOperations",
        operations=(required, alone("*"), each(one_of("CREATE", "UPDATE", "DELETE", "CONNECT", "*"))),
        apiGroups=(required, alone("*")),
        apiVersions=(required, alone("*"), each(required)),
        resources=(required, each(required), _overlaps),
        scope=one_of("*", "Cluster", "Namespaced"),
    ),
    of("apiregistration.APIService", _api_service_name),
    of(
        "apiregistration.APIServiceSpec",
        only_when(has("service"), "caBundle", "insecureSkipTLSVerify"),
        never_when(has("caBundle"), "insecureSkipTLSVerify"),
        group=dns_subdomain,
        version=(required, _version_name),
        groupPriorityMinimum=(required, between(1, 20000)),
        versionPriority=(required, between(1, 1000)),
    ),
)
