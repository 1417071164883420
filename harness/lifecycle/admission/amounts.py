"""Adds up and prints amounts of resources."""

from fractions import Fraction
from typing import Any

from harness.gocompat.quantity import parse_quantity
from harness.model import Json
from harness.model.paths import dig_list, dig_map

Amounts = dict[str, Fraction]

_UNITS = {"Ti": 2**40, "Gi": 2**30, "Mi": 2**20, "Ki": 2**10}


def amounts(value: Any, *path: str) -> Amounts:
    """Return the quantities in a map of resources, without those that don't parse."""
    parsed = ((name, parse_quantity(text)) for name, text in dig_map(value, *path).items())
    return {name: amount for name, amount in parsed if amount is not None}


def total(*parts: Amounts) -> Amounts:
    return {
        name: sum((each.get(name, Fraction()) for each in parts), Fraction())
        for part in parts
        for name in part
    }


def pod_amounts(spec: Json, field: str) -> Amounts:
    """Return a pod's `requests` or `limits`: the most that its containers hold at any one time."""
    sidecars: Amounts = {}
    moments = []
    for container in dig_list(spec, "initContainers"):
        moments.append(total(sidecars, amounts(container, "resources", field)))
        if container.get("restartPolicy") == "Always":
            sidecars = moments[-1]
    running = (amounts(container, "resources", field) for container in dig_list(spec, "containers"))
    moments.append(total(sidecars, *running))
    most = {name: max(each.get(name, Fraction()) for each in moments) for part in moments for name in part}
    return most | amounts(spec, "resources", field)


def shown(amount: Fraction) -> str:
    if amount.denominator != 1:
        return f"{float(amount * 1000):g}m"
    unit = next((unit for unit, size in _UNITS.items() if amount and amount % size == 0), "")
    return f"{amount // _UNITS.get(unit, 1)}{unit}"
