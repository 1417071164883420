"""Gives each CRD an API group of its own, named after its content.

Cases that define one kind differently can then share a server, at the same time, and never meet.
"""

import hashlib
import json
import re
from typing import Any

from harness.kube.crds import defined_kind
from harness.model import Json
from harness.model.paths import dig, dig_list, dig_map, dig_text

_PREFIX = re.compile(r"hh[0-9a-f]{16}\.")


def prefix_for(*content: object) -> str:
    return f"hh{hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]}."


def without_prefix(text: str) -> str:
    return _PREFIX.sub("", text)


def definition_of(body: Json, crds: list[Json]) -> Json | None:
    """Return the first of `crds` that defines the object's kind."""
    wanted = dig_text(body, "apiVersion").rpartition("/")[0], body.get("kind")
    return next((crd for crd in crds if defined_kind(crd) == wanted), None)


def aliased_crd(crd: Json, prefix: str) -> Json:
    """Return the CRD in its own group, and with no conversion webhook, which the server would call."""
    spec = {key: value for key, value in dig_map(crd, "spec").items() if key != "conversion"}
    approval = dig(crd, "metadata", "annotations", "api-approved.kubernetes.io")
    return {
        "apiVersion": crd.get("apiVersion"),
        "kind": crd.get("kind"),
        "metadata": {
            "name": dig_text(crd, "metadata", "name").replace(".", f".{prefix}", 1),
            "annotations": {"api-approved.kubernetes.io": approval} if approval else {},
        },
        "spec": {**spec, "group": prefix + dig_text(spec, "group")},
    }


def serving_only(crd: Json, version: str, prefix: str) -> Json | None:
    """Return the CRD in its own API group with only this version, or None if that isn't served."""
    alias = aliased_crd(crd, prefix)
    spec = alias["spec"]
    versions = dig_list(spec, "versions") or [{"name": spec.get("version"), "served": True}]
    chosen = next(
        (entry for entry in versions if dig(entry, "name") == version and dig(entry, "served")), None
    )
    if chosen is None:
        return None
    spec["versions"] = [chosen := {**chosen, "storage": True}]
    if "version" in spec:
        spec["version"] = version
    if schema := dig_map(chosen, "schema", "openAPIV3Schema"):
        chosen["schema"] = {
            "openAPIV3Schema": _expecting_alias(schema, dig_text(crd, "spec", "group"), prefix)
        }
    if str(alias["apiVersion"]).endswith("v1beta1"):
        # v1beta1 refuses settings that are the same in every version unless they stand at the top.
        for key, top in ("schema", "validation"), ("subresources",) * 2, ("additionalPrinterColumns",) * 2:
            if key in chosen:
                spec[top] = chosen.pop(key)
    return alias


def _expecting_alias(schema: Json, group: str, prefix: str) -> Json:
    """Return the schema with the prefix wherever it says what the object's `apiVersion` must be."""

    def renamed(value: Any) -> Any:
        return json.loads(re.sub(rf"""(["'^])(?={re.escape(group)})""", rf"\1{prefix}", json.dumps(value)))

    schema = dict(schema)
    if own := dig_map(schema, "properties", "apiVersion"):
        kept = {key: value for key, value in own.items() if key != "pattern"}
        schema["properties"] = {**schema["properties"], "apiVersion": renamed(kept)}
    if rules := dig_list(schema, "x-kubernetes-validations"):
        schema["x-kubernetes-validations"] = [
            renamed(rule) if "self.apiVersion" in dig_text(rule, "rule") else rule for rule in rules
        ]
    return schema
