import pytest

from harness.kube.catalog import entry_for, history, resource_for, served
from harness.kube.crds import crd_resources
from harness.kube.schemas import root_type
from harness.model.cluster import NEWEST_MINOR, OLDEST_MINOR
from tests.custom_resources import crd
from tests.real_server import judge


def discovered(minor):
    def get(path):
        return judge(f"1.{minor}").client.request("GET", path).body

    # Other tests leave CRDs behind; the built-in APIs are those that no CRD defines.
    groups = [version["groupVersion"] for group in get("/apis")["groups"] for version in group["versions"]]
    custom = {
        item["spec"]["group"]
        for item in get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")["items"]
    }
    for api_version in ["v1", *(each for each in groups if each.partition("/")[0] not in custom)]:
        listed = get("/api/v1" if api_version == "v1" else f"/apis/{api_version}")["resources"]
        for each in (each for each in listed if "/" not in each["name"]):
            below = [
                other["name"].split("/")[1]
                for other in listed
                if other["name"].startswith(each["name"] + "/")
            ]
            yield (
                api_version,
                each["kind"],
                each["name"],
                each["namespaced"],
                tuple(sorted(below)),
                tuple(sorted(each["verbs"])),
            )


@pytest.mark.parametrize("minor", [24, 29, 34])
def test_is_what_a_real_server_serves(minor):
    ours = {(r.api_version, r.kind, r.plural, r.namespaced, r.subresources, r.verbs) for r in served(minor)}
    assert ours == set(discovered(minor))


def test_a_switched_off_kind_has_a_type_but_is_not_served():
    kind = 33, "resource.k8s.io/v1beta1", "DeviceClass"
    assert resource_for(*kind) is None
    assert not entry_for(*kind).on_by_default
    assert "selectors" in root_type(*kind).fields["spec"].fields


def test_every_kind_of_every_version_has_a_type():
    assert {minor for entry in history() for minor in entry.minors} == set(
        range(OLDEST_MINOR, NEWEST_MINOR + 1)
    )
    for resource, minors, *_ in history():
        for minor in (minors[0], minors[-1]):
            assert (
                root_type(minor, resource.api_version, resource.kind).fields["metadata"].name == "ObjectMeta"
            )


def test_the_type_graph_knows_items_keys_and_required_fields():
    spec = root_type(16, "v1", "Pod").fields["spec"]
    containers = spec.child("containers")
    assert (spec.name, containers.merge_keys, containers.child(0).required) == (
        "PodSpec",
        ("name",),
        ("name",),
    )
    assert containers.item.child("resources").child("limits").child("cpu").shape == "quantity"
    assert spec.child("nothing") is None


def test_a_crd_gives_a_resource_for_each_served_version():
    versions = [
        {"name": "v1", "served": True, "subresources": {"status": {}}},
        {"name": "v2", "served": False},
    ]
    (resource,) = crd_resources(crd("{}", versions=versions, scope="Cluster"))
    assert resource[:7] == ("example.com", "v1", "Widget", "widgets", "widget", False, ("status",))
    (legacy,) = crd_resources(
        {
            "spec": {
                "group": "a.b",
                "version": "v1beta1",
                "names": {"kind": "A", "plural": "as"},
                "subresources": {"scale": {}},
            }
        }
    )
    assert (legacy.api_version, legacy.subresources) == ("a.b/v1beta1", ("scale",))
    assert crd_resources({"spec": [1]}) == ()
