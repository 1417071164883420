"""Objects that the server refuses as new ones, and accepts as an update of some old ones."""

import json

import pytest

from tests.real_server import verdict
from tests.rules.api.examples import build
from tests.support import findings

NODE_PORT = "ports: [{port: 80, nodePort: 30011}]"
ALIAS = "type: ExternalName, externalName: example.com"
HEALTH = "type: LoadBalancer, healthCheckNodePort: 30012"
CLASSES = "apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {ingressClassName: a, rules: [{}]}"


def severities(new, old):
    return {
        finding.severity for finding in findings(json.dumps(new), "api/", previous=old and json.dumps(old))
    }


@pytest.mark.parametrize(
    ("new", "tolerated_after", "refused_after"),
    [
        (NODE_PORT, f"type: NodePort, {NODE_PORT}", "type: NodePort, ports: [{port: 80, nodePort: 30013}]"),
        ("externalTrafficPolicy: Local", "type: NodePort, externalTrafficPolicy: Local", "type: NodePort"),
        ("allocateLoadBalancerNodePorts: true", "type: LoadBalancer", "type: NodePort"),
        ("loadBalancerClass: a/b", "type: LoadBalancer, loadBalancerClass: a/b", "type: LoadBalancer"),
        (HEALTH, f"{HEALTH}, externalTrafficPolicy: Local", "type: LoadBalancer"),
        (f"{ALIAS}, clusterIP: None", "clusterIP: None", ALIAS),
        (f"{ALIAS}, ipFamilyPolicy: SingleStack", "", ALIAS),
        ("ports: []", "clusterIP: None", ""),
    ],
)
def test_a_service_that_changes_shape(new, tolerated_after, refused_after):
    new = build("Service", new)
    for fields, severity in (tolerated_after, "warning"), (refused_after, "error"), (None, "error"):
        old = None if fields is None else build("Service", fields)
        assert severities(new, old) == {severity}
        assert verdict(new, old=old).accepted == (severity == "warning")


def test_an_ingress_may_gain_a_second_class():
    old = build("any", CLASSES)
    new = build("any", CLASSES + ", metadata: {annotations: {kubernetes.io/ingress.class: b}}")
    assert (severities(new, old), verdict(new, old=old).accepted) == ({"warning"}, True)
    assert (severities(new, None), verdict(new).accepted) == ({"error"}, False)
