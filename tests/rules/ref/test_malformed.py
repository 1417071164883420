"""The schema rules report a field of the wrong type; the rules that follow references must survive it."""

import copy

import pytest

from harness.model.paths import dig, leaves
from tests.rules.objects import PORT, allowed, found, make, service, workload

CONTAINER = (
    f"{PORT}, args: [--leader-elect, '--listen=:1', --a=$(A)], readinessProbe: {{httpGet: {{port: http}}}}, "
    "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}, resourceFieldRef: {containerName: main}}}], "
    "volumeMounts: [{name: v, mountPath: /a, subPath: k}]"
)
POD = "serviceAccountName: web, volumes: [{name: v, secret: {secretName: s, items: [{key: k, path: k}]}}]"
OBJECTS = [
    workload(CONTAINER, POD, kind="StatefulSet", spec="serviceName: web"),
    service(meta="labels: {app: web}, annotations: {helm.sh/hook: pre-install}"),
    make("Secret", "s", "stringData: {k: v}"),
    make("Ingress", "i", "spec: {defaultBackend: {service: {name: web, port: {name: http}}}}"),
    make(
        "ServiceMonitor",
        "m",
        "spec: {selector: {matchLabels: {app: web}}, endpoints: [{port: http}], namespaceSelector: {matchNames: [default]}}",
    ),
    make(
        "NetworkPolicy",
        "n",
        "spec: {podSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: 80}], from: [{podSelector: {matchLabels: {a: r}}}]}]}",
    ),
    *allowed("apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [s]"),
]


@pytest.mark.parametrize("wrong", [None, 1, ["a"], {"a": "b"}], ids=str)
def test_any_field_may_have_any_type(wrong):
    paths = {path[:depth] for path, _ in leaves(OBJECTS) for depth in range(2, len(path) + 1)}
    for path in sorted(paths, key=str):
        objects = copy.deepcopy(OBJECTS)
        dig(objects, *path[:-1])[path[-1]] = wrong
        assert all(finding.message for finding in found(*objects)), path
