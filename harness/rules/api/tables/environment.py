"""Checks environment variables, and the downward API that they share with volumes."""

import re
from collections.abc import Iterator
from fractions import Fraction

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.gocompat.quantity import parse_quantity
from harness.rules.api import ids
from harness.rules.api.amounts import CONTAINER_RESOURCES
from harness.rules.api.node import FieldFault, Node, listed
from harness.rules.api.relations import at_most_one, exactly_one
from harness.rules.api.table import of
from harness.rules.api.tables.metadata import annotation_key
from harness.rules.api.values import (
    config_key,
    dns_label,
    dns_subdomain,
    form,
    label_key,
    no_backsteps,
    one_of,
    required,
)

_RELAXED_SINCE = 32
_STRICT_NAME = Syntax(
    f"a variable's name before 1.{_RELAXED_SINCE}",
    r"(?!\.\Z|\.\.)[-._a-zA-Z][-._a-zA-Z0-9]*",
    "use letters, digits, '_', '-' and '.', not starting with a digit",
)
_RELAXED_NAME = Syntax("a variable's name", "[ -<>-~]+", "use printable ASCII characters other than '='")
_strict_name, _relaxed_name = form(_STRICT_NAME), form(_RELAXED_NAME)

_IDENTITY = ("metadata.name", "metadata.namespace", "metadata.uid")
_VOLUME_FIELDS = (*_IDENTITY, "metadata.labels", "metadata.annotations")
_VARIABLE_FIELDS = (*_IDENTITY, "spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.podIP")
_ONE_KEY = {"metadata.labels": label_key, "metadata.annotations": annotation_key}
_RESOURCES = [f"{bound}.{name}" for bound in ("limits", "requests") for name in CONTAINER_RESOURCES]
_CPU_DIVISORS = ("1", "1m")
_BYTE_DIVISORS = ("1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei")


def _variable_name(node: Node) -> Iterator[FieldFault]:
    yield from (_relaxed_name if node.minor >= _RELAXED_SINCE else _strict_name)(node)


def _field_path(node: Node) -> Iterator[FieldFault]:
    whole, bracket, key = node.value.partition("['")
    if bracket and whole in _ONE_KEY and key.endswith("']"):
        yield from _ONE_KEY[whole](node.holding(key[:-2]))
    elif node.up.up.step != "valueFrom":
        yield from one_of(*_VOLUME_FIELDS, where="in a volume")(node)
    elif node.value != "spec.host":  # An old spelling of spec.nodeName.
        newer = ("status.podIPs",) * (node.minor >= 17) + ("status.hostIPs",) * (node.minor >= 29)
        keyed = (f"{name}['KEY']" for name in _ONE_KEY)
        yield from one_of(*_VARIABLE_FIELDS, *newer, *keyed, where="in a variable")(node)


def _resource(node: Node) -> Iterator[FieldFault]:
    if node.minor < 22 or not node.value.startswith(("limits.hugepages-", "requests.hugepages-")):
        yield from one_of(*_RESOURCES)(node)


def _divisor(node: Node) -> Iterator[FieldFault]:
    allowed = _CPU_DIVISORS if node.up.get("resource", "").endswith(".cpu") else _BYTE_DIVISORS
    amount, written = parse_quantity(node.value), str(node.value).strip()
    # The server compares the shortest spelling, which keeps the kind of suffix.
    binary, exponent = written.endswith("i"), re.search("[eE].*[0-9]", written)
    spellings = [] if exponent else [text for text in allowed if text.endswith("i") == binary]
    if amount not in (Fraction(0), Fraction(1), *map(parse_quantity, spellings)):
        yield node.fault(ids.UNSUPPORTED_VALUE, f"{node} is not supported: use {listed(allowed)}")


TABLE = (
    of("core.EnvVar", at_most_one("value", "valueFrom"), name=(required, _variable_name)),
    of(
        "core.EnvVarSource",
        exactly_one("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"),
    ),
    of("core.EnvFromSource", exactly_one("configMapRef", "secretRef"), prefix=_variable_name),
    of(
        "core.ConfigMapEnvSource core.SecretEnvSource",
        name=(required, form(names.is_dns_subdomain, read=names.as_prefix)),
    ),
    of(
        "core.ConfigMapKeySelector core.SecretKeySelector",
        name=(required, dns_subdomain),
        key=(required, config_key),
    ),
    of(
        "core.FileKeySelector",
        key=(required, _variable_name),
        volumeName=(required, dns_label),
        path=(required, no_backsteps),
    ),
    of("core.ObjectFieldSelector", apiVersion=one_of("v1"), fieldPath=(required, _field_path)),
    of("core.ResourceFieldSelector", resource=(required, _resource), divisor=_divisor),
)
