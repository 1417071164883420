import pytest

from tests.rules.objects import make, workload
from tests.rules.runtime.support import as_text, expected, reported, verdicts

OLD, NEW = (make("ConfigMap", "c", f"data: {{level: {level}, other: same}}") for level in ("info", "debug"))
ALL = "envFrom: [{configMapRef: {name: c}}]"
VOLUME = "volumes: [{name: v, configMap: {name: c}}]"
MOUNT = "volumeMounts: [{name: v, mountPath: /c}]"


@pytest.mark.parametrize(
    ("subject", "severity"),
    [
        (workload(ALL), "warning"),
        (workload("env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: level}}}]"), "warning"),
        (workload("volumeMounts: [{name: v, mountPath: /c/level, subPath: level}]", VOLUME), "warning"),
        (workload(f"{MOUNT}, args: [--config=/c/level]", VOLUME), "warning"),
        (workload(pod=f"{VOLUME}, initContainers: [{{name: i, {MOUNT}}}]"), "warning"),
        (workload("env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: other}}}]"), None),
        (workload(f"{MOUNT}, args: [--config=/c/level, --watch]", VOLUME), None),
        (workload(MOUNT, VOLUME), None),
        (workload(ALL, meta="annotations: {reloader.stakater.com/auto: 'true'}"), None),
        (workload(ALL, kind="Job"), None),
    ],
)
def test_a_change_that_running_pods_never_see(subject, severity):
    assert verdicts(NEW, subject, previous=[OLD, subject]) == expected(severity, "runtime/stale-config")


def test_only_a_new_pod_template_restarts_the_pods():
    before, after = (workload(ALL, pod_meta=f"annotations: {{checksum: {each}}}") for each in "ab")
    assert verdicts(NEW, after, previous=[OLD, before]) == verdicts(NEW, after, previous=[OLD]) == []
    (finding,) = reported(NEW, workload(ALL, spec="replicas: 2"), previous=[OLD, workload(ALL)])
    assert finding.message.startswith(
        "the upgrade changes level in ConfigMap/c, which the pods read as variables"
    )


@pytest.mark.parametrize(("value", "severity"), [("another", "warning"), ("Zx81kQpw0L", None)])
def test_a_secret_counts_unless_it_may_be_generated(value, severity):
    old, new = (make("Secret", "s", f"stringData: {{password: {each}}}") for each in ("a7Hq0PzLm2", value))
    subject = workload("envFrom: [{secretRef: {name: s}}]")
    assert verdicts(new, subject, previous=[old, subject]) == expected(severity, "runtime/stale-config")


def test_diff_reports_it_and_a_snapshot_that_may_mask_a_checksum_does_not(workspace):
    workspace.chart("web", {"templates/all.yaml": as_text([OLD, workload(ALL)])})
    workspace.write("harness.yaml", "snapshots: snapshots")
    workspace.update("web")
    workspace.commit()
    workspace.edit("web/templates/all.yaml", "info", "debug")
    found = workspace.report("diff", "web", "--base", "HEAD")["findings"]
    assert [each["rule"] for each in found if each["rule"].startswith("runtime/")] == ["runtime/stale-config"]
    assert [each["rule"] for each in workspace.findings("web", family=("runtime/", "snapshot/"))] == [
        "snapshot/changed"
    ]
