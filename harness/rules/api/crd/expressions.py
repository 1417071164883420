"""Checks that a CRD's CEL rules compile, and cost no more than the server allows."""

from collections.abc import Generator

from harness.cel.cost import RULE_LIMIT, SCHEMA_LIMIT
from harness.cel.values import CompileError, Unsupported
from harness.kube.custom.admission import CEL_SINCE
from harness.kube.custom.cel_view import MAX_REQUEST_BYTES, shortest_json
from harness.kube.custom.schema import Schema
from harness.model import FieldPath, Json
from harness.model.paths import dig_text, select
from harness.rules.api.crd.nodes import CrdFaults, SchemaNode, SchemaTree

VALIDATIONS = "x-kubernetes-validations"
_REASONS = ("FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
_SIZE_KEYWORDS = {"items": "maxItems", "additionalProperties": "maxProperties"}
_OPTIONAL_OLD_SELF_SINCE = 30


def expression_faults(tree: SchemaTree) -> CrdFaults:
    ruled = [node for node in tree.nodes if node.raw.get(VALIDATIONS)]
    if tree.minor < CEL_SINCE or not ruled:
        return
    total = 0
    for node in ruled:
        schema = node.as_schema()
        for path, rule in select(node.raw, VALIDATIONS, "*", at=node.path):
            if isinstance(rule, dict):
                yield from (((*path, field), why) for field, why in _declaration(rule, schema))
                cost = yield from _compiled(rule, path, node, schema, tree.minor)
                if cost > RULE_LIMIT:
                    yield (*path, "rule"), _too_costly("the rule", cost, RULE_LIMIT)
                else:
                    total += cost
    if total > SCHEMA_LIMIT:
        yield tree.nodes[0].path, _too_costly("all of the schema's rules", total, SCHEMA_LIMIT)


def _too_costly(subject: str, cost: int, limit: int) -> str:
    factor = "over 100" if cost > 100 * limit else f"at least {cost * 10 // limit / 10}"
    return f"the estimated cost of {subject} is {factor} times the server's limit"


def _declaration(rule: Json, schema: Schema) -> Generator[tuple[str, str], None, None]:
    from harness.kube.custom.cel_rules import field_steps

    text, message = dig_text(rule, "rule").strip(), dig_text(rule, "message")
    if not text:
        yield "rule", "the rule is empty"
    elif (message and not message.strip()) or _has_lines(message.strip()):
        yield "message", "the message must be one line of text"
    elif _has_lines(text) and not message:
        yield "message", "a rule of several lines needs a message"
    if dig_text(rule, "messageExpression").isspace():
        yield "messageExpression", "the messageExpression is blank"
    if rule.get("reason") not in (None, *_REASONS):
        yield "reason", f"the reason must be one of {', '.join(_REASONS)}"
    if field_path := dig_text(rule, "fieldPath"):
        steps = field_steps(field_path)
        if steps is None or schema.descendant(steps) is None:
            yield "fieldPath", f"{field_path!r} is not a path to a field of this schema"


def _has_lines(text: str) -> bool:
    return "\n" in text or "\r" in text


def _compiled(
    rule: Json, path: FieldPath, node: SchemaNode, schema: Schema, minor: int
) -> Generator[tuple[FieldPath, str], None, int]:
    """Yield the faults of a rule's expressions, and return its least cost in one object."""
    from harness.kube.custom.cel_rules import compile_expression

    cost = 0
    optional = rule.get("optionalOldSelf") if minor >= _OPTIONAL_OLD_SELF_SINCE else None
    for field, wanted in (("rule", "bool"), ("messageExpression", "string")):
        if not (text := dig_text(rule, field)).strip():
            continue
        try:
            compiled = compile_expression(text, schema, minor, optional is True)
        except CompileError as error:
            yield (*path, field), f"the {field} does not compile: {error}"
            continue
        except Unsupported:
            continue
        if compiled.type.name not in (wanted, "dyn"):
            yield (*path, field), f"the {field} must give a {wanted}, not a value of type {compiled.type}"
        if field == "messageExpression" and compiled.least_cost > RULE_LIMIT:
            yield (*path, field), _too_costly("the messageExpression", compiled.least_cost, RULE_LIMIT)
        if field == "rule":
            cost = compiled.least_cost * _occurrences(node, schema)
            if compiled.is_transition and _is_in_unkeyed_list(node):
                yield (*path, field), "oldSelf can't be used within a list that is not of type map"
            if optional is not None and not compiled.is_transition:
                yield (*path, "optionalOldSelf"), "optionalOldSelf is set, but the rule doesn't use oldSelf"
    return cost


def _is_in_unkeyed_list(node: SchemaNode) -> bool:
    return any(
        child.keyword == "items" and parent.as_schema().list_type != "map"
        for parent, child in node.ancestry()
    )


def _occurrences(node: SchemaNode, schema: Schema) -> int:
    """Return the server's estimate of how many values of this schema one object can hold."""
    count = 1
    for parent, child in node.ancestry():
        if child.keyword in _SIZE_KEYWORDS:
            if (most := parent.as_schema().number(_SIZE_KEYWORDS[child.keyword])) is None:
                return MAX_REQUEST_BYTES // (shortest_json(schema) + 1)
            count *= max(0, int(most))
    return count
