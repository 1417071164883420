"""The schema rules report a field of the wrong type; these rules must survive it."""

import copy

import pytest

from harness.model.paths import dig, leaves
from tests.rules.objects import PORT, make, service, workload
from tests.rules.runtime.support import reported

CONTAINER = (
    f"{PORT}, command: [/s/run, 'http://web'], envFrom: [{{configMapRef: {{name: c}}}}], "
    "volumeMounts: [{name: v, mountPath: /s}], securityContext: {runAsUser: 1, runAsNonRoot: true}"
)
OBJECTS = [
    workload(CONTAINER, "volumes: [{name: v, configMap: {name: c, defaultMode: 1}}]", spec="replicas: 1"),
    service(),
    make("ConfigMap", "c", "data: {run: a}", "annotations: {helm.sh/hook: post-install}"),
    make("NetworkPolicy", "n", "spec: {ingress: [{ports: [{port: 1}]}], egress: [{ports: [{port: 2}]}]}"),
    make("PodDisruptionBudget", "p", "spec: {selector: {matchLabels: {app: web}}, minAvailable: 1}"),
    make(
        "HorizontalPodAutoscaler",
        "h",
        "spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 2}",
    ),
]


@pytest.mark.parametrize("wrong", [None, 1, ["a"], {"a": "b"}], ids=str)
def test_any_field_may_have_any_type(wrong):
    paths = {path[:depth] for path, _ in leaves(OBJECTS) for depth in range(2, len(path) + 1)}
    for path in sorted(paths, key=str):
        objects = copy.deepcopy(OBJECTS)
        dig(objects, *path[:-1])[path[-1]] = wrong
        assert all(finding.message for finding in reported(*objects)), path
