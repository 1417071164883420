"""Compiles the CEL in built-in kinds. Objects are untyped here, so this finds less than the server does."""

import re
from collections.abc import Iterator, Mapping

from harness.cel.types import DYN, CelType
from harness.cel.values import CompileError, Unsupported
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, NodeCheck, listed

_UNTYPED = ("object", "oldObject", "params")
_REQUEST_FIELDS = (
    *("kind", "resource", "subResource", "requestKind", "requestResource", "requestSubResource"),
    *("uid", "name", "namespace", "operation", "userInfo", "dryRun", "options"),
)


def _compile(
    node: Node, scope: Mapping[str, CelType], results: tuple[str, ...], *, typed: bool = True
) -> Iterator[FieldFault]:
    from harness.cel.checking import LAST_COMPARED_MINOR, Checker
    from harness.cel.parser import parse

    try:
        tree = parse(node.value.strip())
        # When each function came is known for CRDs only, so all are allowed.
        result = Checker(max(node.minor, LAST_COMPARED_MINOR)).check(tree, scope).name if typed else "dyn"
    except Unsupported:
        return
    except CompileError as error:
        yield node.fault(ids.INVALID_EXPRESSION, f"{node.name} does not compile: {error}")
        return
    if results and re.fullmatch(rf"(?:{'|'.join(_UNTYPED)})(?:\.\w+)*", node.value.strip()) and typed:
        message = f"{node.name} must give {listed(results)}, and the server can't know the type of a field"
        yield node.fault(ids.INVALID_EXPRESSION, message, "compare the field, or convert it: string(...)")
    elif results and result not in (*results, "dyn"):
        yield node.fault(
            ids.INVALID_EXPRESSION, f"{node.name} gives {result}, and must give {listed(results)}"
        )


def admission_expression(*results: str) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        declared = {name.value: DYN for name in node.root.each("spec.variables.*.name")}
        scope = {
            **dict.fromkeys((*_UNTYPED, "namespaceObject"), DYN),
            "request": CelType("object", (), dict.fromkeys(_REQUEST_FIELDS, DYN).get),
            "variables": CelType("object", (), declared.get),
        }
        if not node.root["spec.paramKind"]:
            del scope["params"]
        # We have no table of the authorizer's functions.
        return _compile(node, scope, results, typed="authorizer" not in node.value)

    return check


def device_expression(node: Node) -> Iterator[FieldFault]:
    # Devices have functions of their own, and cel.bind.
    return _compile(node, {}, ("bool",), typed="device" not in node.value and "cel." not in node.value)
