"""Checks dynamic resource allocation: device classes, and claims on devices."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.expressions import device_expression
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import at_least_one, distinct, exactly_one, never_when, unique
from harness.rules.api.table import at, is_, of
from harness.rules.api.tables.volume_drivers import driver_name
from harness.rules.api.tables.volumes import only_labels_and_annotations
from harness.rules.api.values import (
    at_most,
    dns_label,
    dns_subdomain,
    form,
    must,
    not_negative,
    one_of,
    required,
)

_ATTRIBUTE = Syntax(
    "an attribute's full name",
    rf"(?=[^/]{{1,63}}/)(?i:{names.is_dns_subdomain.pattern})/[A-Za-z_][A-Za-z0-9_]{{0,31}}",
    "write a domain, '/' and an identifier: example.com/numaNode",
)
_few = at_most(32)
_an_object = must(ids.INVALID_VALUE, lambda value: isinstance(value, dict), "must be an object")


def _known_requests(claim: Node) -> Iterator[FieldFault]:
    declared = {name.value for name in claim.each("requests.*.name")}
    for name in claim.each("requests.*.firstAvailable.*.name"):
        declared.add(f"{name.up.up.up.get('name')}/{name.value}")
    for name in claim.each("constraints.*.requests.*", "config.*.requests.*"):
        if name.value not in declared:
            yield name.fault(ids.INVALID_NAME, f"{name} is none of the claim's requests", "name one of them")


TABLE = (
    of("resource.DeviceClassSpec", selectors=_few, config=_few),
    of("resource.DeviceSelector", cel=required),
    of("resource.CELDeviceSelector", expression=(required, at_most(10 * 1024), device_expression)),
    of("resource.DeviceClassConfiguration resource.DeviceClaimConfiguration", opaque=required),
    of(
        "resource.OpaqueDeviceConfiguration",
        driver=(required, driver_name),
        parameters=(required, _an_object),
    ),
    of("resource.ResourceClaimTemplateSpec", metadata=only_labels_and_annotations),
    of(
        "resource.DeviceClaim",
        _known_requests,
        requests=(_few, unique("*.name")),
        constraints=_few,
        config=_few,
    ),
    of("resource.DeviceRequest resource.DeviceSubRequest", name=(required, dns_label)),
    of(
        "resource.v1.DeviceRequest",
        exactly_one("exactly", "firstAvailable"),
        firstAvailable=(at_most(8), unique("*.name")),
    ),
    of(
        "resource.ExactDeviceRequest resource.DeviceSubRequest",
        never_when(is_("allocationMode", "All"), "count"),
        deviceClassName=(required, dns_subdomain),
        allocationMode=one_of("ExactCount", "All"),
        count=not_negative,
        selectors=_few,
    ),
    of("resource.DeviceConstraint resource.DeviceClaimConfiguration", at("requests", _few, distinct)),
    of(
        "resource.DeviceConstraint",
        at_least_one("matchAttribute", "distinctAttribute"),
        matchAttribute=form(_ATTRIBUTE),
    ),
)
