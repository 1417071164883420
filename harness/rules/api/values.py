"""Holds the shared checks of one value."""

from collections.abc import Callable, Iterator
from typing import Any

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.gocompat.quantity import parse_quantity
from harness.model.spelling import did_you_mean
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, NodeCheck, listed, quoted
from harness.rules.api.table import each, first_faults, in_turn, keys
from harness.rules.rule import Rule

MAX_INT32 = 2**31 - 1
_PERCENT = Syntax("a percentage", "[0-9]+%", 'write a number without quotes, or a percentage like "25%"')


def required(node: Node) -> Iterator[FieldFault]:
    if node.value in (None, "", []):
        yield node.fault(ids.REQUIRED, f"{node.name} is required, and is missing or empty")


def optional(*checks: NodeCheck) -> NodeCheck:
    """Apply the checks unless the value is the empty string, which is valid in this field."""
    return lambda node: () if node.value == "" else first_faults(node, checks)


def must(rule: Rule, holds: Callable[[Any], object], complaint: str, hint: str | None = None) -> NodeCheck:
    """Check that `holds` is true of the value; otherwise report its name, its value and `complaint`."""
    return lambda node: () if holds(node.value) else (node.fault(rule, f"{node} {complaint}", hint),)


def forbidden(reason: str) -> NodeCheck:
    return lambda node: (node.fault(ids.FORBIDDEN, f"{node.name} may not be set {reason}"),)


def one_of(*choices: object, where: str = "") -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        if node.value not in choices:
            spelled = listed(choice if choice != "" else '""' for choice in choices)
            guess = did_you_mean(str(node.value), map(str, choices)) if len(choices) > 1 else ""
            message = f"{node} is not supported{where and ' '}{where}: use {spelled}{guess}"
            yield node.fault(ids.UNSUPPORTED_VALUE, message)

    return check


def between(low: int, high: int | None = None, hint: str | None = None) -> NodeCheck:
    bounds = f"at least {low}" if high is None else f"from {low} to {high}"
    complaint = f"must be {low if low == high else bounds}"
    return must(
        ids.OUT_OF_RANGE, lambda value: low <= value and (high is None or value <= high), complaint, hint
    )


def at_most(limit: int) -> NodeCheck:
    """Check that a list or map has at most `limit` items, or a text at most so many bytes."""

    def check(node: Node) -> Iterator[FieldFault]:
        text = isinstance(node.value, str)
        size = byte_length(node.value) if text else len(node.value)
        if size > limit:
            message = f"{node.name} has {size:,} {'bytes' if text else 'items'}, and may have {limit:,}"
            yield node.fault(ids.TOO_LARGE, message)

    return check


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def form(
    syntax: Syntax, rule: Rule = ids.INVALID_NAME, read: Callable[[str], str] = str, hint: str | None = None
) -> NodeCheck:
    """Check that the text, after it is passed through `read`, has a syntax."""

    def check(node: Node) -> tuple[FieldFault, ...]:
        if (problem := syntax.problem(read(node.value))) is None:
            return ()
        subject = f"the key {quoted(node.value)}" if node.value == node.step else node
        return (node.fault(rule, f"{subject} {problem}", hint),)

    return check


def number_or(number: NodeCheck, text: NodeCheck) -> NodeCheck:
    return lambda node: (text if isinstance(node.value, str) else number)(node)


def percent_or_number(value: int | str | None) -> int:
    return int(str(value)[:-1][:100]) if _PERCENT(value) else value if isinstance(value, int) else 0


not_negative = between(0)
positive = between(1)
port_number = between(1, 65535)
user_id = between(0, MAX_INT32)
file_mode = between(0, 0o777, "write the mode in octal, with a leading zero: 0644, not 644")
protocol = one_of("TCP", "UDP", "SCTP")

dns_label = form(names.is_dns_label)
dns_subdomain = form(names.is_dns_subdomain)
qualified_name = form(names.is_qualified_name)
path_segment = form(names.is_path_segment)
config_key = form(names.is_config_key, hint="change the key")
port_name = form(names.is_port_name, hint="use a name of at most 15 characters, or a number without quotes")
port_number_or_name = number_or(port_number, port_name)
label_key = form(names.is_qualified_name, ids.INVALID_LABEL)
label_value = form(names.is_label_value, ids.INVALID_LABEL)
_label_keys, _label_values = keys(label_key), each(label_value)


def labels(node: Node) -> Iterator[FieldFault]:
    yield from _label_keys(node)
    yield from _label_values(node)


count_or_percent = number_or(not_negative, form(_PERCENT, ids.INVALID_VALUE))
at_most_100_percent = must(
    ids.OUT_OF_RANGE, lambda value: isinstance(value, int) or percent_or_number(value) <= 100, "is over 100%"
)
amount_not_negative = must(ids.OUT_OF_RANGE, lambda value: (parse_quantity(value) or 0) >= 0, "is negative")
positive_amount = must(ids.OUT_OF_RANGE, lambda value: (parse_quantity(value) or 0) > 0, "must be above zero")
trimmed = must(ids.INVALID_VALUE, lambda text: text == text.strip(), "starts or ends with white space")

no_backsteps = must(ids.INVALID_PATH, lambda path: ".." not in path.split("/"), "may not hold '..'")
absolute_path = must(ids.INVALID_PATH, lambda path: path.startswith("/"), "must start with '/'")
_relative = must(ids.INVALID_PATH, lambda path: not path.startswith("/"), "must be relative: drop the '/'")
_not_reserved = must(ids.INVALID_PATH, lambda path: not path.startswith(".."), "may not start with '..'")
descending_path = in_turn(_relative, no_backsteps)
file_in_volume = in_turn(descending_path, _not_reserved)


_DOMAIN_PATH = Syntax(
    "a domain-prefixed path",
    r"(?=[^/]{1,253}/)" + names.is_dns_subdomain.pattern + r"/[A-Za-z0-9/\-._~%!$&'()*+,;=:]+",
    "write a lower-case domain, '/' and a name: example.com/controller",
)
domain_path = form(_DOMAIN_PATH)
