"""The model of admission gives the real server's verdict on a pod."""

from harness.helm.program import find_helm
from harness.kube.pods import pod_of
from harness.lifecycle.admission import pod_refusals
from harness.lifecycle.store import ObjectStore
from harness.model import Manifest
from harness.model.paths import merged
from harness.server.rehearsal import rehearsal
from tests.lifecycle.releases import release_of
from tests.lifecycle.scenarios import flow, limits, make, pod, quota
from tests.real_server import control_plane

ENFORCE = "pod-security.kubernetes.io/enforce"
SAFE_POD = flow("securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}")
SAFE_CONTAINER = flow("securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}")
# The fields of the pod, and of its container.
SECURITY = [
    ("", ""),
    ("hostIPC: true", ""),
    ("hostPID: false", ""),
    ("volumes: [{name: v, hostPath: {path: /}}]", ""),
    ("volumes: [{name: v, nfs: {server: a, path: /}}]", ""),
    ("volumes: [{name: v}]", ""),
    ("securityContext: {sysctls: [{name: net.ipv4.tcp_keepalive_time, value: '1'}]}", ""),
    ("securityContext: {sysctls: [{name: kernel.msgmax, value: '1'}]}", ""),
    ("securityContext: {seLinuxOptions: {type: spc_t}}", ""),
    ("securityContext: {seLinuxOptions: {type: container_t, level: s0}}", ""),
    ("securityContext: {runAsUser: 0}", ""),
    ("securityContext: {runAsNonRoot: null}", ""),
    ("securityContext: {runAsNonRoot: null}", "securityContext: {runAsNonRoot: true}"),
    ("securityContext: {runAsNonRoot: false}", "securityContext: {runAsNonRoot: true}"),
    ("securityContext: {seccompProfile: null}", ""),
    ("initContainers: [{name: i, image: a}]", ""),
    ("", "ports: [{containerPort: 80, hostPort: 80}]"),
    ("", "ports: [{containerPort: 80}]"),
    ("", "securityContext: {privileged: true, allowPrivilegeEscalation: true}"),
    ("", "securityContext: {allowPrivilegeEscalation: null}"),
    ("", "securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}"),
    ("", "securityContext: {capabilities: {add: [CHOWN]}}"),
    ("", "securityContext: {capabilities: {add: [NET_RAW]}}"),
    ("", "securityContext: {capabilities: {drop: [all]}}"),
    ("", "securityContext: {seccompProfile: {type: Unconfined}}"),
    ("", "securityContext: {appArmorProfile: {type: Unconfined}}"),
    ("", "livenessProbe: {httpGet: {port: 80, host: example.com}}"),
]
SMALL = "resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}"
RESOURCES = [
    ("", ""),
    ("", SMALL),
    ("", "resources: {requests: {cpu: 10m}}"),
    ("", "resources: {requests: {cpu: 900m}}"),
    ("", "resources: {limits: {cpu: 900m}}"),
    ("", "resources: {limits: {cpu: 2}}"),
    ("activeDeadlineSeconds: 1", ""),
    ("priorityClassName: system-node-critical", ""),
    ("initContainers: [{name: i, image: a, resources: {limits: {cpu: 900m}}}]", SMALL),
    ("initContainers: [{name: i, image: a, restartPolicy: Always, resources: {limits: {cpu: 900m}}}]", SMALL),
]
CRITICAL = "{scopeName: PriorityClass, operator: In, values: [system-node-critical]}"
BOUNDS = [
    limits("type: Container, min: {cpu: 50m}, max: {cpu: 1}, default: {cpu: 500m}"),
    limits("type: Pod, min: {cpu: 50m}, max: {cpu: 1}"),
    limits("type: Container, maxLimitRequestRatio: {cpu: 1.5}"),
    quota("cpu: 950m"),
    quota("pods: 0", "scopes: [BestEffort, NotTerminating]"),
    quota("pods: 0", f"scopeSelector: {{matchExpressions: [{CRITICAL}]}}"),
]


def disagreements(declared, pods):
    """`pods` holds each pod with the namespace that it is tried in."""
    release = release_of([], declared=declared)
    store, verdicts = ObjectStore(release), {}
    with rehearsal(control_plane(), find_helm("4"), release.cluster, "ns", "r") as real:
        for namespace, written in pods:
            body = merged(written, {"metadata": {"namespace": namespace}})
            reply = real.client.request("POST", f"/api/v1/namespaces/{namespace}/pods?dryRun=All", body)
            verdicts[str(body)] = reply.ok, not any(pod_refusals(pod_of(Manifest(body)), store))
    assert {real for real, _ in verdicts.values()} == {True, False}
    return {body: pair for body, pair in verdicts.items() if pair[0] != pair[1]}


def test_pod_security():
    namespaces = [
        make("Namespace", f"{level}-{index}", meta=f"labels: {{{ENFORCE}: {level}, {ENFORCE}-version: {at}}}")
        for level in ("baseline", "restricted")
        for index, at in enumerate(("latest", "v1.21"))
    ]
    pods = []
    for spec, container in SECURITY:
        containers = [merged({"name": "c", "image": "a", **SAFE_CONTAINER}, flow(container))]
        pods.append(pod() | {"spec": merged({**SAFE_POD, "containers": containers}, flow(spec))})
    tried = [(namespace["metadata"]["name"], each) for namespace in namespaces for each in pods]
    assert disagreements(namespaces, tried) == {}


def test_limit_ranges_and_quotas():
    declared = [merged(each, {"metadata": {"namespace": f"n{index}"}}) for index, each in enumerate(BOUNDS)]
    tried = [(each["metadata"]["namespace"], pod(*fields)) for each in declared for fields in RESOURCES]
    assert disagreements(declared, tried) == {}
