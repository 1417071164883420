"""Copies an object along its type, applying the tables of defaults, zero values and feature gates."""

import base64
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from harness.kube.decoding import undecodable
from harness.kube.defaults.computed import COMPUTED
from harness.kube.defaults.constants import CONSTANTS
from harness.kube.defaults.gates import ON_BY_DEFAULT_SINCE
from harness.kube.defaults.zeros import EMPTY_IS_SET, ZERO_IS_UNSET
from harness.kube.schemas import Type, root_type, type_for
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig_map

_WRONG: Any = object()
# What a null becomes inside a list or a map.
_ZEROS: dict[str, Any] = {"object": {}, "map": {}, "list": [], "int32": 0, "int64": 0, "quantity": "0"}
# A CRD's schema can be megabytes, and has no defaults.
_OPAQUE = "JSONSchemaProps"


class Decoded(NamedTuple):
    body: Json
    mistyped: list[FieldPath]
    """Go can't decode these values. They are left out of `body`; in a list, a zero value stands in."""
    gated: list[FieldPath]
    """The server drops these fields, since their feature is off by default."""


def decode(manifest: Manifest, minor: int) -> Decoded:
    root = root_type(minor, manifest.api_version, manifest.kind)
    if root is None:
        metadata = decode_metadata(manifest, minor)
        return metadata._replace(body={**manifest.body, **metadata.body})
    decoder = _Decoder(minor)
    written = {name: value for name, value in manifest.body.items() if name != "status"}
    body = decoder.struct(written, root, ())
    return Decoded(body, decoder.mistyped, decoder.gated)


def decode_metadata(manifest: Manifest, minor: int) -> Decoded:
    """Decode only an object's `metadata`, which is the same in every kind."""
    decoder = _Decoder(minor)
    written = manifest.body.get("metadata")
    metadata = decoder.item(written, type_for(minor, "meta.v1.ObjectMeta"), ("metadata",))
    return Decoded({"metadata": metadata}, decoder.mistyped, [])


def type_key(of: Type) -> str:
    """Return the name that the tables give a type in all its API versions, such as `core.PodSpec`."""
    package = of.id.partition(".")[0]
    return f"{'networking' if package == 'extensions' else package}.{of.name}"


class _DecodePlan(NamedTuple):
    fields: dict[str, tuple[Type, bool]]
    """This gives each field's type, and whether its zero value counts as set."""
    constants: Json
    computed: Callable[[Json, int], None] | None
    gated: list[list[str]]


@cache
def _plan(of: Type) -> _DecodePlan:
    key = type_key(of)

    def keeps_zero(name: str, shape: str) -> bool:
        if shape in ("string", "bytes", "list", "map"):
            return name in EMPTY_IS_SET.get(key, "").split()
        return name not in ZERO_IS_UNSET.get(key, "").split()

    constants = {"metadata": {}, **CONSTANTS.get(key, {}), **CONSTANTS.get(of.id, {})}
    return _DecodePlan(
        {name: (field, keeps_zero(name, field.shape)) for name, field in of.fields.items()},
        {name: value for name, value in constants.items() if name in of.fields},
        COMPUTED.get(of.id) or COMPUTED.get(key),
        [path.split(".") for path, since in ON_BY_DEFAULT_SINCE.get(key, {}).items() if of.minor < since],
    )


class _Decoder:
    def __init__(self, minor: int) -> None:
        self.minor = minor
        self.mistyped: list[FieldPath] = []
        self.gated: list[FieldPath] = []

    def value(self, value: Any, of: Type, path: FieldPath) -> Any:
        shape, item = of.shape, of.item
        if shape == "bytes" and type(value) is list and not undecodable(value, of):
            return base64.b64encode(bytes(byte or 0 for byte in value)).decode()
        if shape == "object":
            if type(value) is dict:
                return value if of.name == _OPAQUE else self.struct(value, of, path)
        elif item is None:
            if type(value) is str if shape == "string" else not undecodable(value, of):
                return value
        elif shape == "list":
            if type(value) is list:
                return [self.item(entry, item, (*path, index)) for index, entry in enumerate(value)]
        elif type(value) is dict:
            return {key: self.item(entry, item, (*path, key)) for key, entry in value.items()}
        self.mistyped.append(path)
        return _WRONG

    def item(self, value: Any, of: Type, path: FieldPath) -> Any:
        if value is not None and (decoded := self.value(value, of, path)) is not _WRONG:
            return decoded
        return self.value(_ZEROS.get(of.shape, ""), of, path)

    def struct(self, written: Json, of: Type, path: FieldPath) -> Json:
        plan = _plan(of)
        result: Json = {}
        for name, value in written.items():
            if value is not None and (field := plan.fields.get(name)):
                plain = type(value) is str and field[0].shape == "string"
                decoded = value if plain else self.value(value, field[0], (*path, name))
                if decoded is not _WRONG and (decoded or field[1]):
                    result[name] = decoded
        for name, value in plan.constants.items():
            if name not in result:
                result[name] = self.value(value, plan.fields[name][0], (*path, name))
        if plan.computed:
            plan.computed(result, self.minor)
        for *parents, name in plan.gated:
            if dig_map(result, *parents).pop(name, None) is not None:
                self.gated.append((*path, *parents, name))
        return result
