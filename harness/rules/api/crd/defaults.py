"""Checks that the defaults in a CRD's schema are valid by that schema."""

from contextlib import suppress

from harness.gocompat.regex import RegexTooLarge
from harness.kube.custom.admission import CEL_SINCE
from harness.kube.custom.coercion import unknown_fields
from harness.kube.custom.constraints import Violation, violations
from harness.kube.custom.schema import RESOURCE_FIELDS, SchemaValue
from harness.model import format_path
from harness.model.paths import dig
from harness.rules.api.crd.nodes import CrdFaults, SchemaNode, SchemaTree


def default_faults(tree: SchemaTree) -> CrdFaults:
    for node in tree.nodes:
        if node.raw.get("default") is not None:
            with suppress(RegexTooLarge):
                if why := _fault(node, tree):
                    yield (*node.path, "default"), why


def _holds_for_defaults(violation: Violation) -> bool:
    schema = violation.place.schema
    if violation.keyword == "type":
        is_text_or_list = isinstance(violation.place.value, str | list)
        return not schema.is_int_or_string and not (
            schema.format and is_text_or_list and schema.type not in ("integer", "number")
        )
    return violation.keyword != "list-type"


def _fault(node: SchemaNode, tree: SchemaTree) -> str | None:
    if tree.is_legacy:
        return "a v1beta1 CRD can't have defaults: use apiextensions.k8s.io/v1"
    for parent, child in node.ancestry():
        if (
            child.keyword == "properties"
            and child.path[-1] in RESOURCE_FIELDS
            and parent.as_schema().is_resource
        ):
            return (
                "the object's own apiVersion, kind and metadata can't have defaults"
                if parent.parent is None
                else None
            )
        if child.keyword == "additionalProperties":
            return None  # the server doesn't look at the defaults within a map
    schema = node.as_schema()
    place = SchemaValue(schema, ("default",), schema.default, old=schema.default)
    if unknown := next(unknown_fields(place.value, schema, place.path), None):
        return f"{format_path(unknown)} is not a field of the schema"
    if schema.is_resource and not (dig(place.value, "apiVersion") and dig(place.value, "kind")):
        return "the default of a resource needs an apiVersion and a kind"
    for violation in violations(place, tree.minor):
        if _holds_for_defaults(violation):
            return f"{format_path(violation.place.path)} does not fit the schema: {violation.message}"
    if tree.minor >= CEL_SINCE and (
        ruled := [each for each in place.descendants() if each.value is not None and each.schema.rules]
    ):
        from harness.kube.custom.cel_rules import failed_rules

        for outcome in failed_rules(ruled):
            if outcome.is_checked:
                return f"{format_path(outcome.path)} does not fit the schema: {outcome.message}"
    return None
