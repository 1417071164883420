import pytest

from tests.rules.objects import make, workload
from tests.rules.runtime.support import expected, reported, verdicts

BASELINE = make("Namespace", "default", meta="labels: {pod-security.kubernetes.io/enforce: baseline}")
CPU = "resources: {limits: {cpu: 1}}"
CLAIM = "volumeClaimTemplates: [{metadata: {name: d}, spec: {resources: {requests: {storage: 2Gi}}}}]"


def quota(hard):
    return make("ResourceQuota", "q", f"spec: {{hard: {{{hard}}}}}")


def limits(item):
    return make("LimitRange", "l", f"spec: {{limits: [{{{item}}}]}}")


@pytest.mark.parametrize(
    ("objects", "severity"),
    [
        ([BASELINE, workload(pod="hostPID: true")], "error"),
        ([BASELINE, workload(pod="hostPID: true", spec="replicas: 0")], "warning"),
        ([BASELINE, workload()], None),
        ([BASELINE, workload(pod="hostPID: true", meta="annotations: {helm.sh/hook: test}")], None),
        ([limits("type: Container, max: {cpu: 500m}"), workload(CPU)], "error"),
        ([limits("type: Container, max: {cpu: 1}"), workload(CPU)], None),
        (
            [
                limits("type: PersistentVolumeClaim, max: {storage: 1Gi}"),
                workload("volumeMounts: [{name: d}]", kind="StatefulSet", spec=CLAIM),
            ],
            "error",
        ),
        ([quota("requests.cpu: 2"), workload()], "error"),
        ([quota("requests.cpu: 2"), workload(CPU, spec="replicas: 3")], "error"),
        ([quota("pods: 1"), workload(), workload(name="worker")], "error"),
        ([quota("requests.cpu: 2"), workload(CPU, spec="replicas: 2")], None),
    ],
)
def test_admission_refuses_a_workloads_pods(objects, severity):
    assert verdicts(*objects) == expected(severity, "runtime/refused-pods")


def test_a_declared_namespace_counts():
    assert verdicts(workload(pod="hostPID: true"), declared=[BASELINE]) == ["error runtime/refused-pods"]


def test_a_class_that_nothing_creates_is_reported_once():
    pods = [workload(pod="priorityClassName: urgent", name=name) for name in ("web", "worker")]
    (finding,) = reported(*pods)
    assert (finding.rule, finding.details) == (
        "runtime/missing-class",
        "The same goes for Deployment/worker.",
    )
    urgent = {**make("PriorityClass", "urgent", "value: 1"), "apiVersion": "scheduling.k8s.io/v1"}
    assert verdicts(*pods, urgent) == verdicts(*pods, values={"priority": "urgent"}) == []
    assert verdicts(workload(pod="priorityClassName: system-node-critical")) == []
