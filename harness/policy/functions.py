"""Defines the functions that policies can call beyond the CEL library of Kubernetes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from harness.cel.types import BOOL, DYN, CelType
from harness.cel.values import EvaluationError
from harness.gocompat.semver import satisfies
from harness.kube.flags import comma_items, command_line, enables, environment, feature_gates
from harness.kube.images import parse_image
from harness.kube.pods import Container
from harness.model import Json
from harness.model.spelling import did_you_mean

TEXT = CelType("string")
INT = CelType("int")
MAP = CelType("map", (TEXT, DYN))
TEXTS = CelType("list", (TEXT,))
LIST = CelType("list", (DYN,))


class UnknownField(Exception):
    pass


def record(fields: Mapping[str, CelType]) -> CelType:
    """Return a type with fixed fields, so that a misspelt field does not compile."""

    def field_type(name: str) -> CelType:
        if name not in fields:
            advice = did_you_mean(name, fields) or f"; the fields are {', '.join(fields)}"
            raise UnknownField(f"there is no field {name!r} here{advice}")
        return fields[name]

    return CelType("object", field_type=field_type)


FLAG = record({"present": BOOL, "known": BOOL, "value": TEXT, "values": TEXTS, "items": TEXTS})
IMAGE = record(
    dict.fromkeys(("reference", "name", "registry", "tag", "digest", "version"), TEXT)
    | {"major": INT, "minor": INT}
)


def flag(container: Json, name: str) -> Json:
    uses = command_line(Container((), container)).named(name)
    values = [use.value or "" for use in uses]
    return {
        "present": bool(uses),
        "known": all(use.known for use in uses),
        "value": values[-1] if values else "",
        "values": values,
        "items": comma_items(values),
    }


def image(reference: str) -> Json:
    parts = parse_image(reference)
    version = parts.version
    return {
        "reference": reference,
        "name": parts.full_name,
        "registry": parts.full_name.partition("/")[0],
        "tag": parts.tag or "",
        "digest": parts.digest or "",
        "version": str(version or ""),
        "major": version.major if version else -1,
        "minor": version.minor if version else -1,
    }


def _gate(flag: Json, name: str, default: bool) -> bool:
    return feature_gates(flag["items"]).get(name, default)


def _variable(container: Json, name: str) -> str | None:
    return environment(Container((), container)).get(name)


def _satisfies(version: str, constraint: str) -> bool:
    try:
        if max(len(version), len(constraint)) <= 256:
            return satisfies(version, constraint)
    except ValueError:
        pass
    raise EvaluationError("satisfies() needs a version like 1.2.3 and a constraint like >=1.2")


class PolicyFunction(NamedTuple):
    parameters: tuple[CelType, ...]
    """A method's receiver comes first."""
    result: CelType
    run: Callable[..., Any]


FUNCTIONS = {
    ".flag": PolicyFunction((MAP, TEXT), FLAG, flag),
    ".enables": PolicyFunction((FLAG, TEXT), BOOL, lambda flag, name: enables(flag["items"], name)),
    ".gate": PolicyFunction((FLAG, TEXT, BOOL), BOOL, _gate),
    ".variable": PolicyFunction((MAP, TEXT), DYN, _variable),
    ".satisfies": PolicyFunction((TEXT, TEXT), BOOL, _satisfies),
    "parseImage": PolicyFunction((TEXT,), IMAGE, image),
}
