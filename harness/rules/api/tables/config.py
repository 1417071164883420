"""Checks ConfigMaps and Secrets. Messages name keys, never values."""

import base64
import json
from collections.abc import Iterator

from harness.model.paths import dig_map
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, listed, quoted
from harness.rules.api.table import keys, of
from harness.rules.api.values import byte_length, config_key

_MOST_BYTES = 2**20
_ACCOUNT = "kubernetes.io/service-account.name"
_NEEDED_KEYS = {
    "kubernetes.io/dockercfg": (".dockercfg",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
    "kubernetes.io/ssh-auth": ("ssh-privatekey",),
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
}
_LOGIN_KEYS = ("username", "password")


def _decoded_length(encoded: str) -> int:
    return (len(encoded) - sum(map(encoded.count, "=\r\n"))) * 3 // 4


def _size(node: Node) -> Iterator[FieldFault]:
    text, binary = (
        ({}, node.get("data", {}))
        if node.kind == "Secret"
        else (node.get("data", {}), node.get("binaryData", {}))
    )
    size = sum(map(byte_length, text.values())) + sum(map(_decoded_length, binary.values()))
    if size > _MOST_BYTES:
        message = f"the data has {size:,} bytes, and a {node.kind} may hold {_MOST_BYTES:,}"
        yield node["data"].fault(ids.TOO_LARGE, message)


def _text_or_binary(config_map: Node) -> Iterator[FieldFault]:
    for key in config_map.get("binaryData", ()):
        if entry := config_map["data"].entry(key):
            yield entry.fault(ids.DUPLICATE, f"the key {quoted(key)} is also in binaryData")


def _as_written(secret: Node, key: str) -> Node:
    """Return the key's node in `stringData`, which the server has merged into `data`, or else in `data`."""
    plain = key in dig_map(secret.target.manifest.body, "stringData")
    return secret["stringData" if plain else "data"].entry(key).holding(key)


def _secret_keys(secret: Node) -> Iterator[FieldFault]:
    for key in secret.get("data", ()):
        yield from config_key(_as_written(secret, key))


def _is_json_object(encoded: str) -> bool:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        text = base64.b64decode(encoded).decode(errors="replace")
        return isinstance(json.loads(text, parse_constant=refuse, parse_int=float), dict | None)
    except (ValueError, RecursionError):
        return False


def _suits_type(secret: Node) -> Iterator[FieldFault]:
    kind, data = secret.get("type"), secret.get("data", {})
    for key in _NEEDED_KEYS.get(kind, ()):
        if key not in data or (key == "ssh-privatekey" and not _decoded_length(data[key])):
            yield _as_written(secret, key).fault(ids.REQUIRED, f"a Secret of type {kind} needs the key {key}")
        elif key.startswith(".docker") and not _is_json_object(data[key]):
            hint = "write JSON, and encode it with b64enc once in `data` and not at all in `stringData`"
            yield _as_written(secret, key).fault(
                ids.INVALID_VALUE, f"{key} does not hold a JSON object", hint
            )
    if kind == "kubernetes.io/basic-auth" and data.keys().isdisjoint(_LOGIN_KEYS):
        yield secret["data"].fault(
            ids.REQUIRED, f"a Secret of type {kind} needs the key {listed(_LOGIN_KEYS)}"
        )
    account = secret["metadata.annotations"].entry(_ACCOUNT)
    if kind == "kubernetes.io/service-account-token" and not account.value:
        yield account.fault(ids.REQUIRED, f"a Secret of type {kind} needs the annotation {_ACCOUNT}")


TABLE = (
    of("core.ConfigMap", _size, _text_or_binary, data=keys(config_key), binaryData=keys(config_key)),
    of("core.Secret", _size, _secret_keys, _suits_type),
)
