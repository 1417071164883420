import pytest

from tests.rules.objects import make, workload
from tests.rules.runtime.support import expected, verdicts

DATA = (
    "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], "
    "initContainers: [{name: i, volumeMounts: [{name: data, mountPath: /d}]}]"
)
RECREATE = "strategy: {type: Recreate}"
HOST_PORT = "ports: [{containerPort: 80, hostPort: 80}]"
SURGE = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
CPU = "resources: {requests: {cpu: 1}}"
UTILISATION = "target: {type: Utilization, averageUtilization: 70}"


def claim(modes="ReadWriteOnce", spec=""):
    return make("PersistentVolumeClaim", "data", f"spec: {{accessModes: [{modes}], {spec}}}")


def autoscaler(spec="", least=1):
    target = "scaleTargetRef: {kind: Deployment, name: web}"
    return make(
        "HorizontalPodAutoscaler", "web", f"spec: {{{target}, minReplicas: {least}, maxReplicas: 3, {spec}}}"
    )


def scaled_object(spec=""):
    body = make("ScaledObject", "web", f"spec: {{scaleTargetRef: {{name: web}}, {spec}}}")
    return {**body, "apiVersion": "keda.sh/v1alpha1"}


@pytest.mark.parametrize(
    ("objects", "severity"),
    [
        ([workload(pod=DATA), claim()], "warning"),
        ([workload(pod=DATA, spec=f"replicas: 2, {RECREATE}"), claim()], "warning"),
        ([workload(CPU, DATA, spec=RECREATE), claim(), autoscaler()], "warning"),
        ([workload(pod=DATA, kind="StatefulSet", spec="replicas: 2"), claim()], "warning"),
        ([workload(pod=DATA, kind="DaemonSet"), claim()], "warning"),
        ([*(workload(pod=DATA, spec=RECREATE, name=name) for name in "ab"), claim()], "warning"),
        ([*(workload(pod=DATA, spec=RECREATE, name=name) for name in "abc"), claim()], "warning"),
        ([workload(pod=DATA, spec=RECREATE), workload(pod=DATA, kind="Job", name="b"), claim()], None),
        ([workload(pod=DATA), claim("ReadWriteOncePod")], "error"),
        ([workload(pod=DATA, spec=RECREATE), claim()], None),
        ([workload(pod=DATA, spec="strategy: {rollingUpdate: {maxUnavailable: 100%}}"), claim()], None),
        ([workload(pod=DATA, spec="strategy: {rollingUpdate: {maxSurge: 0}}"), claim()], None),
        ([workload(pod=DATA, spec="replicas: 0"), claim()], None),
        ([workload(pod=DATA, kind="StatefulSet"), claim()], None),
        ([workload(pod=f"{DATA}, nodeSelector: {{kubernetes.io/hostname: a}}"), claim()], None),
        ([workload(pod=DATA), claim("ReadWriteOnce, ReadWriteMany")], None),
        ([workload(pod=DATA), claim(spec="storageClassName: local-path")], None),
    ],
)
def test_pods_that_share_an_exclusive_claim(objects, severity):
    assert verdicts(*objects) == expected(severity, "runtime/exclusive-claim")


@pytest.mark.parametrize(
    ("subject", "severity"),
    [
        (workload(HOST_PORT, kind="DaemonSet", spec=SURGE), "error"),
        (
            workload("ports: [{containerPort: 80}]", "hostNetwork: true", kind="DaemonSet", spec=SURGE),
            "error",
        ),
        (workload(HOST_PORT), "warning"),
        (workload(HOST_PORT, spec="replicas: 4"), None),
        (workload(HOST_PORT, spec=RECREATE), None),
        (workload(HOST_PORT, kind="DaemonSet"), None),
        (workload("ports: [{containerPort: 80, hostPort: 0}]", kind="DaemonSet", spec=SURGE), None),
    ],
)
def test_a_surge_on_a_host_port(subject, severity):
    assert verdicts(subject) == expected(severity, "runtime/host-port-surge")


def budget(spec):
    return make("PodDisruptionBudget", "web", f"spec: {{selector: {{matchLabels: {{app: web}}}}, {spec}}}")


@pytest.mark.parametrize(
    ("spec", "replicas", "severity"),
    [
        ("minAvailable: 1", 1, "warning"),
        ("minAvailable: 51%", 2, "warning"),
        ("maxUnavailable: 0", 3, "warning"),
        ("maxUnavailable: 0%", 3, "warning"),
        ("", 3, "warning"),
        ("minAvailable: 50%", 2, None),
        ("minAvailable: 0", 1, None),
        ("maxUnavailable: 1%", 1, None),
        ("minAvailable: 1", 0, None),
    ],
)
def test_a_budget_allows_an_eviction(spec, replicas, severity):
    found = verdicts(workload(spec=f"replicas: {replicas}"), budget(spec))
    assert found == expected(severity, "runtime/no-eviction")


def test_a_budget_counts_an_autoscalers_least_and_all_its_workloads():
    one = budget("minAvailable: 1")
    assert verdicts(workload(CPU), autoscaler(), one) == ["warning runtime/no-eviction"]
    assert verdicts(workload(CPU), autoscaler(least=2), one) == []
    assert verdicts(workload(), workload(name="canary", labels="app: web"), one) == []
    assert verdicts(workload(kind="DaemonSet"), one) == []


def test_replicas_beside_an_autoscaler():
    fixed = workload(CPU, spec="replicas: 3")
    assert (
        verdicts(fixed, autoscaler())
        == verdicts(fixed, scaled_object())
        == ["warning runtime/autoscaled-replicas"]
    )
    assert verdicts(fixed, autoscaler(least=3)) == verdicts(workload(CPU), autoscaler()) == []


SIDECAR = workload(CPU, "initContainers: [{name: proxy, restartPolicy: Always}]")
DEFAULTS = make("LimitRange", "l", "spec: {limits: [{type: Container, default: {cpu: 1}}]}")


@pytest.mark.parametrize(
    ("objects", "severity"),
    [
        ([workload(), autoscaler()], "warning"),
        ([SIDECAR, autoscaler()], "warning"),
        ([workload(CPU), autoscaler(f"metrics: [{{resource: {{name: memory, {UTILISATION}}}}}]")], "warning"),
        ([workload(), scaled_object("triggers: [{type: cpu, metricType: Utilization}]")], "warning"),
        (
            [
                SIDECAR,
                autoscaler(
                    f"metrics: [{{containerResource: {{name: cpu, container: main, {UTILISATION}}}}}]"
                ),
            ],
            None,
        ),
        ([workload(), autoscaler("metrics: [{resource: {name: cpu, target: {averageValue: 1}}}]")], None),
        ([workload(CPU, "initContainers: [{name: setup}]"), autoscaler()], None),
        ([workload("resources: {limits: {cpu: 1}}"), autoscaler()], None),
        ([workload(pod=CPU), autoscaler()], None),
        ([workload(), autoscaler(), DEFAULTS], None),
    ],
)
def test_utilisation_needs_requests(objects, severity):
    assert verdicts(*objects) == expected(severity, "runtime/missing-request")
