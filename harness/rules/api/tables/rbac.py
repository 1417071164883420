"""Checks roles and bindings. The server takes any group, resource and verb; the rbac/ rules check those."""

from collections.abc import Iterator

from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import needs
from harness.rules.api.table import Condition, at, before, is_, kind_is, of, when
from harness.rules.api.values import dns_subdomain, forbidden, label_value, one_of, path_segment, required

_GROUP = "rbac.authorization.k8s.io"
_ON_RESOURCES = Condition(lambda rule: not rule["nonResourceURLs"], "there are no nonResourceURLs")
_CLUSTER_WIDE = kind_is("ClusterRoleBinding")


def _only_urls(urls: Node) -> Iterator[FieldFault]:
    if any(map(urls.up.get, ("apiGroups", "resources", "resourceNames"))):
        yield urls.fault(
            ids.CONFLICT, "a rule is either about resources or about nonResourceURLs", "make it two rules"
        )


TABLE = (
    of(
        "rbac.PolicyRule",
        needs("apiGroups", _ON_RESOURCES, 'list the groups; the core group is ""'),
        needs("resources", _ON_RESOURCES),
        when(kind_is("Role"), at("nonResourceURLs", forbidden("in a Role: use a ClusterRole"))),
        at("nonResourceURLs", _only_urls),
        verbs=required,
    ),
    of(
        "rbac.AggregationRule",
        before(26, at("clusterRoleSelectors.*.matchExpressions.*.values.*", label_value)),
        clusterRoleSelectors=required,
    ),
    of(
        "rbac.RoleRef",
        when(_CLUSTER_WIDE, at("kind", one_of("ClusterRole", where="in a ClusterRoleBinding"))),
        apiGroup=one_of(_GROUP),
        kind=(required, one_of("Role", "ClusterRole")),
        name=(required, path_segment),
    ),
    of(
        "rbac.Subject",
        when(
            is_("kind", "ServiceAccount"),
            at("name", dns_subdomain),
            at("apiGroup", forbidden("for a ServiceAccount, which is in the core group")),
            needs("namespace", _CLUSTER_WIDE, "set `namespace: {{ .Release.Namespace }}`"),
        ),
        when(is_("kind", "User", "Group"), at("apiGroup", one_of(_GROUP))),
        kind=(required, one_of("ServiceAccount", "User", "Group")),
        name=required,
    ),
)
