"""Converts a JSON Schema, as kubeconform's catalogs hold them, back into the schema of a CRD."""

from typing import Any

from harness.model import Json
from harness.model.paths import dig

_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def as_crd_schema(root: Json) -> Json:
    """Return the CRD schema that refuses no more than `root`. A `$ref` to another file allows anything."""
    referred: dict[str, Json] = {}

    def convert(node: Any) -> Json:
        if not isinstance(node, dict):
            return {_KEEPS_UNKNOWN: True}
        if isinstance(ref := node.get("$ref"), str):
            if ref not in referred:
                referred[ref] = convert(True)  # This is what a schema that contains itself finds.
                if ref.startswith("#/"):
                    steps = (step.replace("~1", "/").replace("~0", "~") for step in ref[2:].split("/"))
                    referred[ref] = convert(dig(root, *steps))
            return referred[ref]
        result = _own_keywords(node)
        for keyword, held in node.items():
            if keyword == "properties" and isinstance(held, dict):
                # Converters put `additionalProperties: false` among the fields if one is named `properties`.
                result[keyword] = {name: convert(field) for name, field in held.items() if field is not False}
            elif keyword in ("allOf", "anyOf", "oneOf") and isinstance(held, list):
                result[keyword] = [convert(each) for each in held]
            elif keyword in ("items", "not") or (
                keyword == "additionalProperties" and isinstance(held, dict)
            ):
                result[keyword] = convert(held)
        return result

    return convert(root)


def _own_keywords(node: Json) -> Json:
    result = {keyword: value for keyword, value in node.items() if keyword != "additionalProperties"}
    is_open = node.get("additionalProperties") is not False or "patternProperties" in node
    if is_open and "items" not in node:  # On a list, the mark would open its items too.
        result[_KEEPS_UNKNOWN] = True
    if isinstance(types := node.get("type"), list):
        others = [name for name in types if name != "null"]
        result["type"] = others[0] if len(others) == 1 else ""
        if others in (["string", "integer"], ["integer", "string"]):
            result["x-kubernetes-int-or-string"] = True
    if "const" in node:
        result["enum"] = [node["const"]]
    for exclusive, bound in _BOUNDS.items():
        if type(node.get(exclusive)) in (int, float):
            result |= {bound: node[exclusive], exclusive: True}
    return result
