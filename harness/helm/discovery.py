"""Answers Helm's discovery and `lookup` requests as the target cluster would."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from harness.helm.target import TargetCluster
from harness.kube.catalog import Resource
from harness.model import Json
from harness.model.paths import dig_text
from harness.model.render import Lookup
from harness.system.memoize import memoize

_AGGREGATED = re.compile(r"g=apidiscovery\.k8s\.io;v=(\w+);as=APIGroupDiscoveryList")
_PATH = re.compile(r"/(?:api/(v1)|apis/([^/]+/[^/]+))(?:/namespaces/([^/]+)(?=/))?(?:/([^/]+))?(?:/([^/]+))?")
_JSON = "application/json"


def answer(target: TargetCluster, path: str, accept: str) -> tuple[bytes, str] | None:
    """Return the response's body and content type, or None for 404."""
    if path in ("/api", "/apis") and (aggregated := _AGGREGATED.search(accept)):
        return _aggregated(target, path == "/api", aggregated[1]), f"{_JSON};{aggregated[0]}"
    body = _plain(target, path)
    return None if body is None else (json.dumps(body).encode(), _JSON)


def replies(target: TargetCluster, paths: Iterable[str]) -> list[object]:
    """Return all that Helm would learn from asking for these paths."""
    asked = replace(target, lookups=[], paths=[])
    return [*((path, _plain(asked, path)) for path in paths), asked.lookups]


def _plain(target: TargetCluster, path: str) -> Json | None:
    if path == "/version":
        return {"major": "1", "minor": str(target.cluster.minor), "gitVersion": target.cluster.version.full}
    if path == "/api":
        return {"kind": "APIVersions", "versions": ["v1"]}
    if path == "/apis":
        groups = [_group(name, versions) for name, versions in _groups(target).items() if name]
        return {"kind": "APIGroupList", "apiVersion": "v1", "groups": groups}
    target.paths.append(path)
    match = _PATH.fullmatch(path)
    if not match or (api_version := match[1] or match[2]) not in target.resources:
        return None
    resources = target.resources[api_version].values()
    namespace, plural, name = match.groups()[2:]
    if plural is None:
        listed = [
            {
                "name": r.plural,
                "singularName": r.singular,
                "namespaced": r.namespaced,
                "kind": r.kind,
                "verbs": r.verbs,
            }
            for r in resources
        ]
        return {"kind": "APIResourceList", "groupVersion": api_version, "resources": listed}
    resource = next((resource for resource in resources if resource.plural == plural), None)
    if resource is None:
        return None
    items = [
        item
        for item in target.find(resource, namespace)
        if name in (None, dig_text(item, "metadata", "name"))
    ]
    target.lookups.append(Lookup(resource.group, resource.kind, name, bool(items)))
    if name:
        return next(iter(items), None)
    metadata = dict.fromkeys(target.list_metadata, "")
    return {"apiVersion": api_version, "kind": f"{resource.kind}List", "metadata": metadata, "items": items}


def _groups(target: TargetCluster) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for api_version in target.resources:
        groups.setdefault(api_version.rpartition("/")[0], []).append(api_version)
    return groups


def _group(name: str, api_versions: list[str]) -> Json:
    versions = [{"groupVersion": each, "version": each.rpartition("/")[2]} for each in api_versions]
    return {"name": name, "versions": versions, "preferredVersion": versions[0]}


@memoize(32, key=lambda target, *rest: (target.cluster.minor, target.added_resources, *rest))
def _aggregated(target: TargetCluster, core: bool, revision: str) -> bytes:
    def version(api_version: str) -> Json:
        resources = [_resource(resource) for resource in target.resources[api_version].values()]
        return {"version": api_version.rpartition("/")[2], "freshness": "Current", "resources": resources}

    items = [
        {"metadata": {"name": name}, "versions": [version(each) for each in api_versions]}
        for name, api_versions in _groups(target).items()
        if core != bool(name)
    ]
    body = {"kind": "APIGroupDiscoveryList", "apiVersion": f"apidiscovery.k8s.io/{revision}", "items": items}
    return json.dumps(body).encode()


def _resource(resource: Resource) -> dict[str, Any]:
    """Return no more than `.Capabilities` needs, since Helm parses this in each run."""
    return {
        "resource": resource.plural,
        "scope": "Namespaced" if resource.namespaced else "Cluster",
        "responseKind": {"kind": resource.kind},
    }
