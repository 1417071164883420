from harness.rules.schema.admissions import unchecked_objects
from tests.custom_resources import crd, ruled, stream, widget
from tests.support import release


def kinds(*bodies):
    return [manifest.kind for manifest in unchecked_objects(release(stream(*bodies)))]


def test_an_object_is_unchecked_until_its_crd_is_known():
    assert kinds({"apiVersion": "v1", "kind": "ConfigMap"}, widget("a")) == ["Widget"]
    assert kinds(crd("{type: string}"), widget("a")) == []


def test_a_version_that_the_crd_lacks_is_unchecked():
    assert kinds(crd("{type: string}"), widget("a", apiVersion="example.com/v2")) == ["Widget"]


def test_a_rule_that_was_not_evaluated_leaves_the_object_unchecked():
    assert kinds(crd(ruled("{type: string}", "'%x'.format([self]) != ''")), widget("a")) == ["Widget"]
