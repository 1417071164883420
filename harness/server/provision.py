"""Creates on a control plane what the user's cluster has before the release: namespaces, CRDs and objects."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from harness.kube.catalog import builtin_groups
from harness.kube.crds import is_crd
from harness.model import Cluster, Json, Manifest
from harness.model.paths import dig_map, dig_text
from harness.server.client import Client
from harness.server.objects import (
    as_authored,
    collection_url,
    crds_url,
    served_kinds,
    wait_for,
    wait_until_served,
)

ApiKind = tuple[str, str]
"""This pairs an `apiVersion` with a `kind`."""


def create_namespace(client: Client, name: str) -> None:
    """Create a namespace unless it exists, and wait for the objects that Kubernetes puts in each."""
    if client.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}}).ok:
        for made in "serviceaccounts/default", "configmaps/kube-root-ca.crt":
            url = f"/api/v1/namespaces/{name}/{made}"
            wait_for(lambda: client.request("GET", url).ok, f"get {made} for a namespace")  # noqa: B023


def create_declared(client: Client, cluster: Cluster, namespace: str) -> Iterator[str]:
    """Create a declared cluster's CRDs and objects, and yield a note on each one that the server refuses."""
    declared = (*cluster.crds, *cluster.objects)
    crds = [manifest.body for manifest in declared if is_crd(manifest)]
    objects = [manifest for manifest in declared if not is_crd(manifest)]
    yield from _create_crds(client, crds)
    named = (name.rpartition("/") for name in cluster.api_versions)
    kinds = [(head, last) if last[:1].isupper() else (f"{head}/{last}", "") for head, _, last in named]
    create_placeholder_crds(client, [*kinds, *((each.api_version, each.kind) for each in objects)])
    # Pods go last, since admission looks for their accounts and classes.
    for manifest in sorted(objects, key=lambda each: (each.kind != "Namespace", each.kind == "Pod")):
        if refusal := _create(client, manifest, manifest.namespace or namespace):
            yield f"{manifest.ref} of the declared cluster is left out: {refusal}"


def create_placeholder_crds(client: Client, kinds: Iterable[ApiKind]) -> None:
    """Serve those of these custom kinds that aren't served yet, with a schema that takes anything."""
    versions: dict[tuple[str, str], set[str]] = {}
    for api_version, kind in set(kinds):
        group, _, version = api_version.rpartition("/")
        if group and group not in builtin_groups() and kind not in served_kinds(client, api_version):
            versions.setdefault((group, kind or "Placeholder"), set()).add(version)
    # One that is refused, as for a group with no dot, could be in no cluster, and Helm will say so.
    list(_create_crds(client, [_placeholder(*key, sorted(names)) for key, names in versions.items()]))


def _placeholder(group: str, kind: str, versions: list[str]) -> Json:
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            "annotations": {"api-approved.kubernetes.io": "unapproved"},
        },
        "spec": {
            "group": group,
            "scope": "Cluster" if kind.startswith("Cluster") else "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [
                {"name": name, "served": True, "storage": name == versions[0], "schema": schema}
                for name in versions
            ],
        },
    }


def _create_crds(client: Client, crds: list[Json]) -> Iterator[str]:
    created = []
    for crd in crds:
        # Its conversion webhook could not be reached.
        spec = {key: value for key, value in dig_map(crd, "spec").items() if key != "conversion"}
        reply = client.request("POST", crds_url(crd), {**as_authored(crd), "spec": spec})
        if reply.ok:
            created.append(reply.body)
        elif reply.body.get("reason") != "AlreadyExists":
            name = dig_text(crd, "metadata", "name")
            yield f"the CRD {name} of the declared cluster is left out: {reply.body.get('message')}"
    for crd in created:
        wait_until_served(client, crd)


def _create(client: Client, manifest: Manifest, namespace: str) -> str | None:
    """Create an object, or change the one that Kubernetes made. Return the server's refusal, if any."""
    resource = served_kinds(client, manifest.api_version).get(manifest.kind)
    if resource is None:
        return f"{manifest.api_version} {manifest.kind} is not served"
    if resource["namespaced"] or manifest.kind == "Namespace":
        create_namespace(client, namespace if resource["namespaced"] else manifest.name)
    url, body = collection_url(manifest.api_version, resource, namespace), as_authored(manifest.body)
    body["metadata"].pop("ownerReferences", None)  # With no owner here, it would be collected.
    reply = client.request("POST", url, body)
    if reply.body.get("reason") == "AlreadyExists":
        reply = client.request("PATCH", f"{url}/{quote(manifest.name, safe='')}", body)
    # The message may quote a value, so only the fields are named.
    fields = ", ".join(each.get("field", "") for each in dig_map(reply.body, "details").get("causes", ()))
    return None if reply.ok else f"the API server refuses {fields or 'it'}"
