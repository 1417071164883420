"""Names the items of a list by the merge keys of Kubernetes, which custom resources mostly share."""

from collections.abc import Iterator
from typing import Any

from harness.model.paths import dig

_MergeKey = tuple[str, ...]
"""A merge key is the dotted fields that together name an item. The first is required."""

_NAME: tuple[_MergeKey, ...] = (("name",), ("metadata.name",))
_KEYS: dict[str, tuple[_MergeKey, ...]] = {
    "ports": (*_NAME, ("containerPort", "protocol"), ("port", "protocol")),
    "volumeMounts": (("mountPath",),),
    "volumeDevices": (("devicePath",),),
    "hostAliases": (("ip",),),
    "topologySpreadConstraints": (("topologyKey",), ("topologyKey", "whenUnsatisfiable")),
    "tolerations": (("key",), ("key", "effect")),
    "matchExpressions": (("key",),),
    "subjects": (*_NAME, ("name", "kind", "namespace")),
    "rules": (*_NAME, ("alert",), ("record",), ("host",)),
    "paths": (("path",),),
    "scrape_configs": (("job_name",),),
}


def item_names(field: str | int, *lists: list[Any]) -> Iterator[list[list[str]]]:
    """Yield the names of each list's items, once for each merge key that tells all of them apart."""
    for key in _KEYS.get(str(field), _NAME):
        names = [[_name(item, key) for item in items] for items in lists]
        if all("" not in each and len(set(each)) == len(each) for each in names):
            yield names


def _name(item: Any, key: _MergeKey) -> str:
    parts = [dig(item, *field.split(".")) for field in key]
    if not isinstance(parts[0], str | int):
        return ""
    return "/".join(str(part) for part in parts if isinstance(part, str | int))
