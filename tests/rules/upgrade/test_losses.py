import pytest

from tests.support import findings

CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Queue, plural: queues}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
"""
BETA = "    - {name: v1beta1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}\n"
OTHER = "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}"


def claim(name, metadata=""):
    return f"---\n{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: {name}, {metadata}}}}}\n"


def said(previous, text):
    return [(found.rule, found.object.name) for found in findings(text, "upgrade/", previous=previous)]


@pytest.mark.parametrize(
    ("previous", "name"),
    [
        (claim("data"), "data"),
        (CRD, "queues.example.com"),
        ("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}}", "db"),
    ],
)
def test_a_holder_of_data_that_disappears(previous, name):
    assert said(previous, OTHER) == [("upgrade/removed", name)]
    assert said(previous, previous) == said(OTHER, previous) == []


def test_what_helm_keeps_is_not_lost():
    assert said(claim("data", "annotations: {helm.sh/resource-policy: keep}"), OTHER) == []
    assert said("# Source: app/crds/queue.yaml" + CRD, OTHER) == []


def test_a_crd_that_moves_to_the_crds_folder_is_deleted():
    template, static = "# Source: app/templates/crds/queue.yaml" + CRD, "# Source: app/crds/queue.yaml" + CRD
    assert said(template, static) == [("upgrade/removed", "queues.example.com")]
    assert said(static, template) == said(CRD, static) == []


def test_a_rename_is_matched_to_the_likeliest_successor():
    (found,) = findings(claim("logs") + claim("db-data"), "upgrade/", previous=claim("data"))
    assert (found.rule, found.object.name, found.path) == ("upgrade/renamed", "db-data", ("metadata", "name"))
    assert found.message.startswith("its name was data: Helm deletes PersistentVolumeClaim/data")
    (moved,) = findings(claim("data", "namespace: b"), "upgrade/", previous=claim("data"))
    assert moved.path == ("metadata", "namespace")


def test_a_served_version_that_is_dropped():
    dropped = [("upgrade/crd-version-dropped", "queues.example.com")]
    unserved = CRD + BETA.replace("served: true", "served: false")
    assert said(CRD + BETA, CRD) == said(CRD + BETA, unserved) == dropped
    assert said(unserved, CRD) == said(CRD, CRD + BETA) == []
