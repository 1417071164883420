"""Checks selectors on labels, of objects and of nodes."""

from harness.rules.api.node import NodeCheck
from harness.rules.api.relations import distinct, needs, never_when, unique
from harness.rules.api.table import at, each, is_, of, since, when
from harness.rules.api.values import at_most, dns_subdomain, label_key, label_value, labels, one_of, required

SET_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
VALUES_SUIT_OPERATOR: tuple[NodeCheck, ...] = (
    needs("values", is_("operator", "In", "NotIn", "Gt", "Lt")),
    never_when(is_("operator", "Exists", "DoesNotExist"), "values"),
)

TABLE = (
    of("meta.LabelSelector", matchLabels=labels),
    of(
        "meta.LabelSelectorRequirement",
        *VALUES_SUIT_OPERATOR,
        key=(required, label_key),
        operator=(required, one_of(*SET_OPERATORS)),
        values=since(26, each(label_value)),
    ),
    of(
        "core.NodeSelector",
        since(33, at("nodeSelectorTerms.*.matchExpressions.*.values.*", label_value)),
        nodeSelectorTerms=required,
    ),
    of(
        "core.NodeSelectorTerm",
        at("matchExpressions.*.key", label_key),
        at("matchFields.*.key", one_of("metadata.name")),
        at("matchFields.*.operator", one_of("In", "NotIn", where="in matchFields")),
        at("matchFields.*.values", at_most(1), each(dns_subdomain)),
    ),
    of(
        "core.NodeSelectorRequirement",
        *VALUES_SUIT_OPERATOR,
        when(is_("operator", "Gt", "Lt"), at("values", at_most(1))),
        key=required,
        operator=(required, one_of(*SET_OPERATORS, "Gt", "Lt")),
    ),
    of("core.TopologySelectorTerm", matchLabelExpressions=unique("*.key")),
    of("core.TopologySelectorLabelRequirement", key=(required, label_key), values=(required, distinct)),
)
