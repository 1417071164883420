"""What policies can call beyond standard CEL."""

from collections.abc import Callable
from typing import Any

from harness.kube.durations import parse_duration
from harness.kube.flags import comma_items, command_line, enables, environment, feature_gates
from harness.kube.images import parse_image
from harness.kube.pods import Container
from harness.kube.quantity import parse_quantity
from harness.model import Json
from harness.plan.semver import satisfies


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


def quantity(value: Any) -> float:
    amount = parse_quantity(value) if isinstance(value, str | int | float) else None
    if amount is None:
        raise ValueError(f"{value!r} is not a quantity")
    return float(amount)


def variable(container: Json, name: str) -> str | None:
    return environment(Container((), container)).get(name)


# By CEL signature, with the type of the result.
FUNCTIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "map<string,dyn>.flag(string)": ("map<string,dyn>", flag),
    "map<string,dyn>.enables(string)": ("bool", lambda flag, name: enables(flag["items"], name)),
    "map<string,dyn>.gate(string,bool)": (
        "bool",
        lambda flag, name, default: feature_gates(flag["items"]).get(name, default),
    ),
    "map<string,dyn>.variable(string)": ("dyn", variable),
    "string.satisfies(string)": ("bool", satisfies),
    "parseImage(string)": ("map<string,dyn>", image),
    "quantity(dyn)": ("double", quantity),
    "isDuration(dyn)": ("bool", lambda text: isinstance(text, str) and parse_duration(text) is not None),
}
