"""The defaults are held to what a real server stores."""

import copy

import pytest

from harness.kube.defaults import decode, with_defaults
from harness.model.paths import format_path, leaves
from tests.real_server import verdict
from tests.support import manifests

POD = """{
  hostNetwork: true, serviceAccount: web, nodeSelector: {}, priorityClassName: "",
  containers: [{name: a, image: web, ports: [{containerPort: 80, hostPort: 0}], args: [null],
    resources: {limits: {cpu: "1"}}, livenessProbe: {httpGet: {port: 80}, periodSeconds: 0},
    env: [{name: A, value: null}, {name: M, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}],
  initContainers: [{name: b, image: "web:1", resources: null}],
  volumes: [{name: a}, {name: b, secret: {secretName: s}}, {name: c, hostPath: {path: /c}},
    {name: d, projected: {sources: [{serviceAccountToken: {path: t}}]}}]"""
PODS = f"selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, spec: {POD}}}}}"
JOB = f"{{template: {{spec: {POD}, restartPolicy: Never}}}}}}"
CLAIM = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: ''}"
OBJECTS = [
    ("v1", "Pod", f"spec: {POD}}}"),
    ("apps/v1", "Deployment", f"spec: {{{PODS}, strategy: {{rollingUpdate: {{maxSurge: 0}}}}}}"),
    ("apps/v1", "DaemonSet", f"spec: {{{PODS}}}"),
    (
        "apps/v1",
        "StatefulSet",
        f"spec: {{{PODS}, serviceName: s, volumeClaimTemplates: [{{metadata: {{name: e}}, spec: {CLAIM}}}]}}",
    ),
    ("batch/v1", "Job", f"spec: {JOB}"),
    ("batch/v1", "CronJob", f"spec: {{schedule: '@daily', jobTemplate: {{spec: {JOB}}}}}"),
    (
        "v1",
        "Service",
        "spec: {type: LoadBalancer, sessionAffinity: ClientIP, ports: [{port: 80, targetPort: ''}]}",
    ),
    ("v1", "Secret", "data: {a: YQ==, b: YQ==}\nstringData: {b: c}"),
    ("v1", "PersistentVolumeClaim", f"spec: {CLAIM}"),
    ("v1", "LimitRange", "spec: {limits: [{type: Container, max: {cpu: '2'}, min: {memory: 1Mi}}]}"),
    ("networking.k8s.io/v1", "NetworkPolicy", "spec: {egress: [{ports: [{port: 53}]}]}"),
    (
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        "roleRef: {kind: Role, name: r}\nsubjects: [{kind: User, name: u}]",
    ),
    ("storage.k8s.io/v1", "StorageClass", "provisioner: example.com/disk"),
    ("storage.k8s.io/v1", "CSIDriver", "spec: {}"),
    ("scheduling.k8s.io/v1", "PriorityClass", ""),
]
# What the server allocates or generates.
NOT_DEFAULTS = (
    "status",
    "metadata",
    "clusterIP",
    "ipFamil",
    "nodePort",
    "controller-uid",
    "job-name",
    "].kind",
    "].apiVersion",
)


def manifest(api_version, kind, rest):
    return manifests(f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: web}}\n{rest}")[0]


def settings(body):
    spelled = {format_path(path): value for path, value in leaves(body) if value not in (None, {})}
    return {path: value for path, value in spelled.items() if not any(word in path for word in NOT_DEFAULTS)}


@pytest.mark.parametrize("minor", [24, 29, 34])
@pytest.mark.parametrize("parts", OBJECTS, ids=lambda parts: parts[1])
def test_defaults_are_what_the_server_stores(parts, minor):
    subject = manifest(*parts)
    answer = verdict(subject, f"1.{minor}")
    assert answer.accepted, answer.message
    assert settings(with_defaults(subject, minor)) == settings(answer.stored)


def test_the_manifest_is_not_changed():
    subject = manifest(*OBJECTS[0])
    before = copy.deepcopy(subject.body)
    with_defaults(subject, 34)
    assert subject.body == before


def test_what_is_left_out_is_listed():
    decoded = decode(
        manifest("v1", "Pod", "spec: {hostname: 1, hostUsers: false, containers: [a], x: 1}"), 29
    )
    assert decoded.mistyped == [("spec", "hostname"), ("spec", "containers", 0)]
    assert decoded.gated == [("spec", "hostUsers")]
    assert not {"hostname", "hostUsers", "x"} & decoded.body["spec"].keys()


def test_a_custom_resource_keeps_its_body():
    subject = manifest("example.com/v1", "Widget", "spec: {size: null, tags: []}")
    assert with_defaults(subject, 34) == subject.body
