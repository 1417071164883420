"""Finds the URLs of objects on a server, and waits for the kinds that CRDs add."""

import time
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import quote

from harness.kube.crds import crd_resources
from harness.model import HarnessError, Json
from harness.model.paths import dig_list, dig_map, dig_text
from harness.server.client import Client

T = TypeVar("T")

_WAIT_SECONDS = 60
# These tie an object to the cluster that it was read from, or would keep us from deleting it.
_LIFECYCLE_FIELDS = (
    "uid",
    "resourceVersion",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "finalizers",
)


def wait_for(condition: Callable[[], T | None], what: str) -> T:
    """Return the condition's first true value. `what` completes "the API server did not ..."."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise HarnessError(f"the API server did not {what} in {_WAIT_SECONDS} s")
        time.sleep(0.02)
    return value


def api_url(api_version: str) -> str:
    group, _, version = (quote(part, safe="").replace("..", "-") for part in api_version.rpartition("/"))
    return f"/apis/{group}/{version}" if group else f"/api/{version}"


def collection_url(api_version: str, resource: Json, namespace: str) -> str:
    """Return the URL of a kind's objects. `resource` is the kind's entry in discovery."""
    scope = f"/namespaces/{quote(namespace, safe='')}" if resource["namespaced"] else ""
    return f"{api_url(api_version)}{scope}/{resource['name']}"


def crds_url(crd: Json) -> str:
    return f"{api_url(dig_text(crd, 'apiVersion'))}/customresourcedefinitions"


def served_kinds(client: Client, api_version: str) -> dict[str, Json]:
    """Return discovery's entry for each kind of an API version."""
    listed = dig_list(client.request("GET", api_url(api_version)).body, "resources")
    return {entry["kind"]: entry for entry in listed if "/" not in entry["name"]}


def wait_until_served(client: Client, crd: Json) -> bool:
    """Wait until a stored CRD's kind is served. Return False if it won't be, as another has its names."""
    name = crd["metadata"]["name"]
    url = f"{crds_url(crd)}/{name}"

    def decided() -> list[Json]:
        listed = dig_list(client.request("GET", url).body, "status", "conditions")
        states = {(each["type"], each["status"]) for each in listed}
        return listed if states & {("Established", "True"), ("NamesAccepted", "False")} else []

    conditions = wait_for(decided, f"establish the CRD {name}")
    # For a CRD's first seconds the server delays every create by 2 s, so we say that it is older.
    aged = [{**condition, "lastTransitionTime": "2020-01-01T00:00:00Z"} for condition in conditions]
    client.request("PATCH", f"{url}/status", {"status": {"conditions": aged}})
    if not any((each["type"], each["status"]) == ("Established", "True") for each in conditions):
        return False
    return wait_for(
        lambda: all(each.kind in served_kinds(client, each.api_version) for each in crd_resources(crd)),
        f"serve the CRD {name}",
    )


def bind_claim(client: Client, url: str, claim: Json) -> None:
    """Mark a claim as bound, as in a working cluster: only then may it grow."""
    status = {"phase": "Bound", "capacity": dig_map(claim, "spec", "resources", "requests")}
    client.request("PATCH", f"{url}/status", {"status": status})


def as_authored(body: Json) -> Json:
    """Return an object without the metadata that only the cluster it came from could make sense of."""
    metadata = {
        key: value for key, value in dig_map(body, "metadata").items() if key not in _LIFECYCLE_FIELDS
    }
    return {**body, "metadata": metadata}
