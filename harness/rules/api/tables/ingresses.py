"""Checks Ingresses and their classes. The beta versions of Ingress ask for less."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.urls import parse_ip
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, quoted
from harness.rules.api.relations import at_least_one, at_most_one, exactly_one, needs, never_when, requires
from harness.rules.api.table import Condition, at, is_, of, since, version_is, when
from harness.rules.api.values import (
    absolute_path,
    at_most,
    dns_label,
    dns_subdomain,
    domain_path,
    form,
    must,
    one_of,
    path_segment,
    port_name,
    port_number,
    port_number_or_name,
    required,
)

_CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_NOT_IN_PATHS = ("//", "/./", "/../", "%2f", "%2F")
_STABLE = version_is("v1")
_NAMES_A_SERVICE = Condition(lambda backend: not backend["resource"], "there is no resource")

_plain_host = form(
    names.is_dns_subdomain, ids.INVALID_ADDRESS, hint="write a host name without scheme, port or path"
)
_wildcard_host = form(names.is_wildcard_subdomain, ids.INVALID_ADDRESS)
_not_an_ip = must(
    ids.INVALID_ADDRESS, lambda host: parse_ip(host) is None, "must be a DNS name, not an IP address"
)


def _host(node: Node) -> Iterator[FieldFault]:
    yield from (_wildcard_host if "*" in node.value else _plain_host)(node)


def _service_name(node: Node) -> Iterator[FieldFault]:
    yield from form(names.is_dns_label if node.minor >= 36 else names.is_dns1035_label)(node)


def _normal_path(node: Node) -> Iterator[FieldFault]:
    found = [part for part in _NOT_IN_PATHS if part in node.value]
    found += [end for end in ("/..", "/.") if node.value.endswith(end)]
    if found:
        yield node.fault(ids.INVALID_PATH, f"{node} may not hold {quoted(found[0])} with this pathType")


def _one_class(ingress: Node) -> Iterator[FieldFault]:
    annotation, field = (
        ingress["metadata.annotations"].entry(_CLASS_ANNOTATION),
        ingress["spec.ingressClassName"],
    )
    if annotation and field and (annotation.value != field.value or ingress.minor < 27):
        complaint = "must be equal" if ingress.minor >= 27 else "may not both be set before 1.27"
        message = f"the annotation {_CLASS_ANNOTATION} and ingressClassName {complaint}"
        yield annotation.fault(ids.CONFLICT, message, "remove the annotation")


_LITERAL = is_("pathType", "Exact", "Prefix")

TABLE = (
    of("networking.Ingress", _one_class),
    of(
        "networking.IngressSpec",
        at_least_one("rules", "defaultBackend", "backend", called="rules or a default backend"),
        when(_STABLE, at("tls.*.secretName", dns_subdomain)),
        ingressClassName=dns_subdomain,
    ),
    of("networking.IngressRule", host=(_not_an_ip, _host)),
    of("networking.IngressTLS", since(18, at("hosts.*", _host))),
    of("networking.HTTPIngressRuleValue", paths=required),
    of(
        "networking.HTTPIngressPath",
        needs("path", _LITERAL),
        when(_LITERAL, at("path", _normal_path)),
        path=absolute_path,
        pathType=(required, one_of("Prefix", "Exact", "ImplementationSpecific")),
    ),
    of("networking.v1.IngressBackend", exactly_one("service", "resource")),
    of(
        "networking.v1beta1.IngressBackend extensions.v1beta1.IngressBackend",
        needs("serviceName", _NAMES_A_SERVICE),
        needs("servicePort", _NAMES_A_SERVICE),
        at_most_one("serviceName", "resource"),
        at_most_one("servicePort", "resource"),
        serviceName=_service_name,
        servicePort=port_number_or_name,
    ),
    of(
        "networking.IngressBackend",
        at("resource", requires("kind", "name")),
        at("resource.apiGroup", dns_subdomain),
        at("resource.kind", path_segment),
        at("resource.name", path_segment),
    ),
    of("networking.IngressServiceBackend", name=(required, _service_name)),
    of("networking.ServiceBackendPort", exactly_one("name", "number"), name=port_name, number=port_number),
    of("networking.IngressClassSpec", controller=(required, at_most(250), domain_path)),
    of(
        "networking.IngressClassParametersReference",
        needs("namespace", is_("scope", "Namespace")),
        never_when(is_("scope", "Cluster"), "namespace"),
        apiGroup=dns_subdomain,
        kind=(required, path_segment),
        name=(required, path_segment),
        namespace=dns_label,
        scope=one_of("Cluster", "Namespace"),
    ),
)
