import json
import socket
import subprocess

import pytest

from harness.system.programs import install
from tests.support import findings

PLUGINS = "registry.k8s.io/scheduler-plugins/kube-scheduler"


def holder(text, kind="ConfigMap"):
    field = "data" if kind == "ConfigMap" else "stringData"
    return json.dumps({"apiVersion": "v1", "kind": kind, "metadata": {"name": "c"}, field: {"config": text}})


def scheduler_config(version, fields=""):
    return f"apiVersion: kubescheduler.config.k8s.io/{version}\nkind: KubeSchedulerConfiguration\n{fields}\n"


def scheduler(image, version="v1", fields="", cluster="1.30", flag="/etc/s/config"):
    pod = f"""
---
apiVersion: v1
kind: Pod
spec:
  volumes: [{{name: v, configMap: {{name: c}}}}]
  containers: [{{image: "{image}", args: [--config, {flag}], volumeMounts: [{{name: v, mountPath: /etc/s}}]}}]
"""
    return findings(holder(scheduler_config(version, fields)) + pod, "config/", cluster)


def kubelet(fields, cluster="1.34", version="v1beta1", kind="ConfigMap"):
    text = f"apiVersion: kubelet.config.k8s.io/{version}\nkind: KubeletConfiguration\n{fields}\n"
    return findings(holder(text, kind), "config/", cluster)


def verdicts(found):
    return [(finding.rule, finding.severity) for finding in found]


@pytest.mark.parametrize(
    ("image", "version", "expected"),
    [
        (f"{PLUGINS}:v0.25.12", "v1beta3", []),
        (f"{PLUGINS}:v0.26.7", "v1beta3", [("config/deprecated-api-version", "warning")]),
        (f"{PLUGINS}:v0.28.9", "v1beta3", [("config/deprecated-api-version", "warning")]),
        (f"{PLUGINS}:v0.29.7", "v1beta3", [("config/api-version", "error")]),
        ("registry.k8s.io/kube-scheduler:v1.28.0", "v1beta2", [("config/api-version", "error")]),
        (f"{PLUGINS}:v0.24.9", "v1", [("config/api-version", "error")]),
        (f"{PLUGINS}:v0.29.7", "v1", []),
        (f"{PLUGINS}:latest", "v1beta3", []),
        ("example.com/my-scheduler:v0.30.0", "v1beta3", []),
        ("example.com/my-scheduler:v0.30.0", "v1beta9", [("config/api-version", "warning")]),
    ],
)
@pytest.mark.parametrize("cluster", ["1.24", "1.34"])
def test_the_schedulers_version_decides_not_the_clusters(image, version, expected, cluster):
    assert verdicts(scheduler(image, version, cluster=cluster)) == expected


def test_a_removed_version_names_its_replacement():
    [finding] = scheduler(f"{PLUGINS}:v0.29.7", "v1beta3")
    assert (
        "v0.29.7 does not read kubescheduler.config.k8s.io/v1beta3: only 1.23 to 1.28 do" in finding.message
    )
    assert finding.hint == "use kubescheduler.config.k8s.io/v1"


def test_a_scheduler_that_reads_another_file_is_no_reader():
    assert scheduler(f"{PLUGINS}:v0.29.7", "v1beta3", flag="/etc/other.yaml") == []


SCHEDULER_FIELDS = [
    ("leaderElection: {leaderElect: false, leaseDuration: 1m}", None),
    ("leaderElection: {leaderElected: true}", "did you mean 'leaderElect'?"),
    ("leaderElection: {leaseDuration: 15}", "expected a duration, found an integer"),
    ("leaderElection: {leaseDuration: 1d}", "'1d' is not a Go duration"),
    ("qps: 50", "it belongs under clientConnection"),
    (
        "profiles: [{plugins: {score: {enabled: [{name: ImageLocality, weight: '5'}]}}}]",
        "expected an integer",
    ),
    ("profiles: [{plugins: {multiPoint: {enabled: null}}}]", None),
    ("profiles: [{pluginConfig: [{name: Coscheduling, args: {anything: 1}}]}]", None),
    (
        "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategies: {}}}]}]",
        "args.scoringS",
    ),
]


@pytest.mark.parametrize(("fields", "message"), SCHEDULER_FIELDS)
def test_a_schedulers_fields(fields, message):
    found = scheduler("kube-scheduler:v1.34.0", fields=fields)
    assert [(finding.severity, message in finding.message) for finding in found] == [("error", True)] * bool(
        message
    )


@pytest.mark.parametrize(
    ("minor", "version", "fields"),
    [
        *((34, "v1", fields) for fields, _ in SCHEDULER_FIELDS),
        *((minor, version, "") for minor in (24, 29) for version in ("v1beta3", "v1")),
    ],
)
def test_an_error_means_that_the_real_scheduler_exits(minor, version, fields, tmp_path):
    (tmp_path / "in.yaml").write_text(scheduler_config(version, fields))
    program = install("kubernetes-server", f"1.{minor}", "kube-scheduler")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        master = f"--master=http://127.0.0.1:{closed.getsockname()[1]}"
        arguments = ["--config=in.yaml", "--write-config-to=out.yaml", "--secure-port=0", master]
        done = subprocess.run([program, *arguments], cwd=tmp_path, env={}, capture_output=True, timeout=60)
    assert bool(done.returncode) == bool(scheduler(f"kube-scheduler:v1.{minor}.0", version, fields)), (
        done.stderr
    )


def test_a_field_is_judged_by_the_readers_version():
    fields = "delayCacheUntilActive: true"
    assert scheduler(f"{PLUGINS}:v0.28.9", fields=fields) == []
    assert "it came with 1.28" in scheduler(f"{PLUGINS}:v0.27.8", fields=fields)[0].message
    assert verdicts(scheduler("custom:1", fields="typo: 1")) == [("config/unknown-field", "warning")]


@pytest.mark.parametrize("period", ["100s", "10m", "1h0m20s", "1.5h", '"0"', "${PERIOD}"])
def test_good_durations(period):
    assert kubelet(f"cpuManagerReconcilePeriod: {period}") == []


@pytest.mark.parametrize("period", ["1d", "10", '"10"', "10 s", '""', "true"])
def test_bad_durations(period):
    [finding] = kubelet(f"cpuManagerReconcilePeriod: {period}")
    assert verdicts([finding]) == [("config/value", "error")]
    assert "cpuManagerReconcilePeriod" in finding.message


def test_a_kubelet_ignores_an_unknown_field_but_not_a_wrong_type_or_version():
    assert verdicts(kubelet("maxPod: 110")) == [("config/unknown-field", "warning")]
    assert verdicts(kubelet("maxPods: '110'")) == [("config/value", "error")]
    assert verdicts(kubelet("maxPods: 110", version="v1")) == [("config/api-version", "error")]
    assert kubelet("maxPods: ${PODS}\nfeatureGates: {A: true}\nlogging: {flushFrequency: 5s}") == []


def test_a_kubelet_has_the_clusters_version():
    assert kubelet("imageMaximumGCAge: 1h", "1.29") == []
    assert "it came with 1.29" in kubelet("imageMaximumGCAge: 1h", "1.28")[0].message


def test_nothing_of_a_secret_is_quoted():
    found = kubelet("hunter2: 1\nsyncFrequency: hunter2\nfeatureGates: {hunter2: 1}", kind="Secret")
    found += kubelet("", version="hunter2", kind="Secret")
    assert len(found) == 4
    assert not any("hunter2" in finding.message for finding in found)
