"""Compiles the CEL in built-in kinds. Objects are untyped here, so this finds less than the server does."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from harness.rules.api import ids
from harness.rules.api.node import Check, Fault, Node, listed

if TYPE_CHECKING:
    from harness.kube.cel.types import CelType

_ADMISSION_VARIABLES = ("object", "oldObject", "request", "namespaceObject", "params")


def _compile(
    node: Node, scope: Mapping[str, "CelType"], results: tuple[str, ...], *, typed: bool = True
) -> Iterator[Fault]:
    from harness.kube.cel.checking import LAST_COMPARED_MINOR, Checker
    from harness.kube.cel.syntax import parse
    from harness.kube.cel.values import CompileError, Unsupported

    try:
        tree = parse(node.value.strip())
        # When each function came is known for CRDs only, so all are allowed.
        result = Checker(max(node.minor, LAST_COMPARED_MINOR)).check(tree, scope).name if typed else "dyn"
    except Unsupported:
        return
    except CompileError as error:
        yield node.fault(ids.INVALID_EXPRESSION, f"{node.name} does not compile: {error}")
        return
    if results and result not in (*results, "dyn"):
        yield node.fault(
            ids.INVALID_EXPRESSION, f"{node.name} gives {result}, and must give {listed(results)}"
        )


def admission_expression(*results: str) -> Check:
    def check(node: Node) -> Iterator[Fault]:
        from harness.kube.cel.types import DYN, CelType

        declared = {name.value: DYN for name in node.root.each("spec.variables.*.name")}
        scope = dict.fromkeys(_ADMISSION_VARIABLES, DYN) | {"variables": CelType("object", (), declared.get)}
        # We have no table of the authorizer's functions.
        return _compile(node, scope, results, typed="authorizer" not in node.value)

    return check


def device_expression(node: Node) -> Iterator[Fault]:
    # Devices have functions of their own, and cel.bind.
    return _compile(node, {}, ("bool",), typed=False)
