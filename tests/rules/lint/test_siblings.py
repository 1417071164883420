from dataclasses import replace

import pytest
import yaml

from harness.model import ChartSource
from harness.rules.lint.siblings import missed_siblings
from tests.support import release

SOURCE = ChartSource("shop", "shop", {"name": "shop"}, {}, {})
TEAM = {"team": "a"}


def thing(kind, name="r-shop", pod_labels=None, **metadata):
    body = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **metadata}}
    if pod_labels is not None:
        body |= {"apiVersion": "apps/v1", "spec": {"template": {"metadata": {"labels": pod_labels}}}}
    return body


def missed(values, *objects):
    whole = release(yaml.safe_dump_all(objects), name="r", source=SOURCE, values=values)
    placed = (replace(each, file=f"shop/templates/{each.kind}.yaml") for each in whole.manifests)
    found = missed_siblings.run(replace(whole, manifests=tuple(placed)))
    return [(each.object.kind, ".".join(each.path)) for each in found if each.rule == "lint/missed-sibling"]


def three(**fields):
    return [
        thing("Service", **fields),
        thing("Secret", **fields),
        thing("Deployment", pod_labels={}, **fields),
    ]


@pytest.mark.parametrize("field", ["labels", "annotations"])
def test_common_metadata_that_misses_one_object(field):
    values, others = {"global": {f"extra{field.title()}": TEAM}}, three(**{field: TEAM})
    assert missed(values, *others, thing("ConfigMap")) == [("ConfigMap", f"metadata.{field}")]
    assert missed(values, *others, thing("Pod", annotations={"helm.sh/hook": "test"})) == []


def test_labels_that_are_meant_for_a_few_objects_are_left_alone():
    objects = thing("Service", labels=TEAM), thing("Secret"), thing("ConfigMap")
    assert missed({"serviceLabels": TEAM}, *objects) == []


def test_common_labels_that_miss_the_pods_of_one_workload():
    objects = (
        thing("Deployment", pod_labels=TEAM, labels=TEAM),
        thing("DaemonSet", pod_labels={}, labels=TEAM),
    )
    assert missed({"commonLabels": TEAM}, *objects) == [("DaemonSet", "spec.template.metadata.labels")]
    assert missed({"labels": TEAM}, *objects) == []


def test_a_namespace_override_that_misses_one_object():
    values, others = {"namespaceOverride": "other"}, three(namespace="other")
    assert missed(values, *others, thing("ConfigMap", namespace="default")) == [
        ("ConfigMap", "metadata.namespace")
    ]
    assert missed(values, *others, thing("ConfigMap", namespace="kube-system")) == []


def test_a_template_may_write_its_object_to_both_namespaces():
    roles = thing("Role", namespace="default"), thing("Role", namespace="other")
    assert missed({"namespaceOverride": "other"}, *three(namespace="other"), *roles) == []


def test_a_full_name_that_misses_one_object():
    values, others = {"fullnameOverride": "mine"}, three(name="mine")
    assert missed(values, *others, thing("ConfigMap", "r-settings")) == [("ConfigMap", "metadata.name")]
    assert missed(values, *others, thing("ConfigMap", "a-fixed-name")) == []


def test_a_name_that_misses_one_label():
    values, others = {"nameOverride": "mine"}, three(name="r-mine", labels={"app": "mine"})
    stale = thing("ConfigMap", "r-mine", labels={"app": "shop"})
    assert missed(values, *others, stale) == [("ConfigMap", "metadata.labels.app")]
    assert missed(values, *others, thing("ConfigMap", "r-mine", labels={"app": "dashboard"})) == []
