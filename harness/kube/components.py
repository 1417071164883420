"""Gives the types of the config files that the kubelet and kube-scheduler read, by minor version."""

from functools import cache, cached_property
from typing import Any

from harness.kube.data import load
from harness.kube.schemas import Type, type_for

DURATION = "Duration"
"""This is the name of the type of a string like `1m30s`."""


class _ComponentType(Type):
    @cached_property
    def fields(self) -> dict[str, Type]:
        return {name: _type(self.minor, expression) for name, expression in self._rows()}

    def _table(self) -> Any:
        return load("components")


def config_versions(component: str, kind: str) -> dict[str, list[int]]:
    """Map each version of a kind of config, such as `v1beta3`, to the minor versions that read it."""
    parts = (type_id.split(".") for type_id in load("components"))
    versions = [version for owner, version, name in parts if (owner, name) == (component, kind)]
    return {version: _type(0, f"{component}.{version}.{kind}").minors_with("kind") for version in versions}


def config_type(component: str, minor: int, version: str, kind: str) -> Type | None:
    type_id = f"{component}.{version}.{kind}"
    return _type(minor, type_id) if type_id in load("components") and _type(minor, type_id).fields else None


@cache
def _type(minor: int, expression: str) -> Type:
    if expression.startswith(("[]", "{}")):
        return Type("list" if expression[0] == "[" else "map", minor, item=_type(minor, expression[2:]))
    if expression == "duration":
        return Type("string", minor, name=DURATION)
    if expression in load("components"):
        return _ComponentType("object", minor, expression, expression.rpartition(".")[2])
    return type_for(minor, expression)
