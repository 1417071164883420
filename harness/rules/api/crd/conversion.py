"""Checks how a CRD converts between its versions."""

from harness.gocompat.names import is_dns1035_label, is_dns_subdomain
from harness.gocompat.urls import parse_request_uri
from harness.model import FieldPath, Json
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.rules.api.crd.nodes import CrdFaults

_REVIEW_VERSIONS = ("v1", "v1beta1")


def conversion_faults(spec: Json, is_legacy: bool) -> CrdFaults:
    if not isinstance(spec.get("conversion"), dict):
        return
    holder: FieldPath = ("conversion",) if is_legacy else ("conversion", "webhook")
    client_path = (*holder, "webhookClientConfig" if is_legacy else "clientConfig")
    reviews_path = (*holder, "conversionReviewVersions")
    strategy, client = dig_text(spec, "conversion", "strategy"), dig(spec, *client_path)
    reviews = [str(version or "") for version in dig_list(spec, *reviews_path)]
    if strategy == "None":
        if client is not None or reviews:
            yield holder, "a webhook is configured, but the strategy is not Webhook"
        return
    if strategy != "Webhook":
        yield ("conversion", "strategy"), "the strategy must be None or Webhook"
        return
    if is_legacy and spec.get("preserveUnknownFields") is not False:
        yield ("conversion", "strategy"), "a conversion webhook needs `preserveUnknownFields: false`"
    if reviews or not is_legacy:
        if not any(version in reviews for version in _REVIEW_VERSIONS):
            yield reviews_path, f"conversionReviewVersions must include {' or '.join(_REVIEW_VERSIONS)}"
        elif len(set(reviews)) < len(reviews) or not all(map(is_dns1035_label, reviews)):
            yield reviews_path, "conversionReviewVersions must be version names, each once"
    yield from (((*client_path, *path), why) for path, why in _client(dig_map(client)))


def _client(client: Json) -> CrdFaults:
    if (client.get("url") is None) == (client.get("service") is None):
        yield (), "a conversion webhook needs either a url or a service"
    elif client.get("url") is not None:
        text, _, fragment = dig_text(client, "url").partition("#")
        url = parse_request_uri(text)
        is_plain = url and url.scheme == "https" and url.host and not url.query
        if not is_plain or fragment or "@" in text.split("/")[2]:
            yield ("url",), "the url must start with https://, and have no user, query or fragment"
    else:
        yield from ((("service", field), why) for (field,), why in _service(dig_map(client, "service")))


def _service(service: Json) -> CrdFaults:
    for field in ("name", "namespace"):
        if not service.get(field):
            yield (field,), f"the service needs a {field}"
    if isinstance(port := service.get("port"), int) and not 0 < port < 2**16:
        yield ("port",), f"{port} is not a port from 1 to 65535"
    path = dig_text(service, "path")
    if path not in ("", "/") and not (
        path[0] == "/" and all(map(is_dns_subdomain, path[1:].removesuffix("/").split("/")))
    ):
        yield ("path",), "the path must start with /, and each of its parts be a lower-case DNS name"
