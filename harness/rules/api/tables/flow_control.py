"""Checks API priority and fairness, and the leases that controllers hold."""

import math
from collections.abc import Iterator

from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, NodeCheck
from harness.rules.api.relations import alone, at_least_one, needs, not_above, only_when
from harness.rules.api.table import Condition, before, each, is_, is_not, of, when
from harness.rules.api.values import (
    between,
    dns_label,
    dns_subdomain,
    form,
    not_negative,
    one_of,
    positive,
    required,
)

_VERBS = ("get", "list", "create", "update", "delete", "deletecollection", "patch", "watch", "proxy", "*")
_URL = Syntax(
    "a URL path", r"\*|/|(?!.*//)/[^ *]*(?:(?<=/)\*)?", "start with '/', and use '*' only as the last part"
)
_HASH_BITS = 60
_NAMED_EXEMPT = Condition(lambda spec: spec.root.get("metadata.name") == "exempt", "the name is exempt")


def _chosen_by(field: str, **members: str) -> Iterator[NodeCheck]:
    """Yield the checks of a union, in which the value of `field` says which one member is set."""
    for value, member in members.items():
        yield needs(member, is_(field, value))
        yield only_when(is_(field, value), member)


def _or_any(check: NodeCheck) -> NodeCheck:
    return lambda node: () if node.value == "*" else check(node)


def _hand_fits_hash(queuing: Node) -> Iterator[FieldFault]:
    queues, hand = queuing.get("queues"), queuing["handSize"]
    if queues > 0 and math.ceil(math.log2(queues) * hand.value) > _HASH_BITS:
        yield hand.fault(ids.OUT_OF_RANGE, f"{hand} is too large for {queues} queues")


def _precedence(node: Node) -> Iterator[FieldFault]:
    yield from between(1 if _NAMED_EXEMPT.holds(node) else 2, 10000)(node)


_VERB_LIST = required, alone("*"), each(one_of(*_VERBS))
_CLUSTER_SCOPE_OFF = is_not("clusterScope", True)

TABLE = (
    of("flowcontrol.FlowSchemaSpec", matchingPrecedence=_precedence),
    of("flowcontrol.FlowDistinguisherMethod", type=(required, one_of("ByUser", "ByNamespace"))),
    of("flowcontrol.PriorityLevelConfigurationReference", name=(required, dns_subdomain)),
    of(
        "flowcontrol.PolicyRulesWithSubjects",
        at_least_one("resourceRules", "nonResourceRules"),
        subjects=required,
    ),
    of(
        "flowcontrol.Subject",
        *_chosen_by("kind", ServiceAccount="serviceAccount", User="user", Group="group"),
        kind=(required, one_of("ServiceAccount", "User", "Group")),
    ),
    of("flowcontrol.UserSubject flowcontrol.GroupSubject", name=required),
    of(
        "flowcontrol.ServiceAccountSubject",
        name=(required, _or_any(dns_subdomain)),
        namespace=(required, dns_label),
    ),
    of(
        "flowcontrol.ResourcePolicyRule",
        needs("namespaces", _CLUSTER_SCOPE_OFF),
        verbs=_VERB_LIST,
        apiGroups=(required, alone("*")),
        resources=(required, alone("*")),
        namespaces=(alone("*"), each(_or_any(dns_label))),
    ),
    of(
        "flowcontrol.NonResourcePolicyRule",
        verbs=_VERB_LIST,
        nonResourceURLs=(required, alone("*"), each(form(_URL, ids.INVALID_PATH))),
    ),
    of(
        "flowcontrol.PriorityLevelConfigurationSpec",
        *_chosen_by("type", Limited="limited"),
        only_when(is_("type", "Exempt"), "exempt"),
        when(is_("type", "Exempt"), only_when(_NAMED_EXEMPT, "type")),
        type=(required, one_of("Limited", "Exempt")),
    ),
    of(
        "flowcontrol.LimitedPriorityLevelConfiguration flowcontrol.ExemptPriorityLevelConfiguration",
        assuredConcurrencyShares=not_negative,
        nominalConcurrencyShares=not_negative,
        lendablePercent=between(0, 100),
        borrowingLimitPercent=not_negative,
    ),
    of(
        "flowcontrol.LimitResponse",
        *_chosen_by("type", Queue="queuing"),
        type=(required, one_of("Queue", "Reject")),
    ),
    of(
        "flowcontrol.QueuingConfiguration",
        not_above("handSize", "queues"),
        _hand_fits_hash,
        queues=between(1, 10_000_000),
        handSize=positive,
        queueLengthLimit=positive,
    ),
    of("flowcontrol.v1.LimitedPriorityLevelConfiguration", nominalConcurrencyShares=before(30, positive)),
    of("coordination.LeaseSpec", leaseDurationSeconds=positive, leaseTransitions=not_negative),
)
