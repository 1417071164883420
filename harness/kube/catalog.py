"""Lists the kinds that each version of Kubernetes serves."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from harness.kube.data import load
from harness.model.cluster import NEWEST_MINOR

ALL_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "update", "watch")


class Resource(NamedTuple):
    group: str
    version: str
    kind: str
    plural: str
    singular: str
    namespaced: bool
    subresources: tuple[str, ...] = ()
    """These are short names, such as `status` and `scale`."""
    verbs: tuple[str, ...] = ALL_VERBS

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version


class CatalogEntry(NamedTuple):
    """An entry describes a built-in resource over a run of minor versions in which it does not change."""

    resource: Resource
    minors: range
    on_by_default: bool
    """It is false for alpha APIs, and for beta APIs that a cluster has to switch on."""
    type_id: str


@cache
def history(newest: int = NEWEST_MINOR) -> tuple[CatalogEntry, ...]:
    """Return every built-in resource of the versions in our data, and of later ones up to `newest`."""
    return tuple(_entries(newest)) if newest >= NEWEST_MINOR else history(NEWEST_MINOR)


def _entries(newest: int) -> Iterator[CatalogEntry]:
    for row in load("resources", newest):
        first, last, api_version, kind, state, type_id, plural, scope, subresources, verbs = row.split()
        group, _, version = api_version.rpartition("/")
        lists = _words(subresources), _words(verbs) or ALL_VERBS
        resource = Resource(group, version, kind, plural, kind.lower(), scope == "namespaced", *lists)
        yield CatalogEntry(resource, range(int(first), int(last) + 1), state == "on", type_id)


def _words(column: str) -> tuple[str, ...]:
    return () if column == "-" else tuple(column.split(","))


@cache
def _index(minor: int) -> dict[tuple[str, str], CatalogEntry]:
    return {
        (entry.resource.api_version, entry.resource.kind): entry
        for entry in history(minor)
        if minor in entry.minors
    }


def entry_for(minor: int, api_version: str, kind: str) -> CatalogEntry | None:
    """Return the entry of a kind that the version has, even if it is switched off by default."""
    return _index(minor).get((api_version, kind))


@cache
def served(minor: int) -> tuple[Resource, ...]:
    """Return the resources that a server of this version serves with its default flags."""
    return tuple(entry.resource for entry in _index(minor).values() if entry.on_by_default)


def resource_for(minor: int, api_version: str, kind: str) -> Resource | None:
    entry = entry_for(minor, api_version, kind)
    return entry.resource if entry and entry.on_by_default else None


@cache
def builtin_groups() -> frozenset[str]:
    """Return the groups that any version has had; the core group is the empty string."""
    return frozenset(entry.resource.group for entry in history())


def named_resource(name: str, namespaced: bool = True) -> Resource:
    """Return a resource that is known only as `group/version` or `group/version/Kind`."""
    api_version, _, kind = name.rpartition("/") if name.rpartition("/")[2][:1].isupper() else (name, "", "")
    group, _, version = api_version.rpartition("/")
    return Resource(group, version, kind, f"{kind.lower()}s", kind.lower(), namespaced)


def is_builtin_api(api: str) -> bool:
    return api.partition("/")[0] in {*builtin_groups(), "v1"}
