"""A copy of the product whose data ends one version early must get that version from kubernetes-validate."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from harness.model.cluster import NEWEST_MINOR, KubeVersion
from harness.system.folders import bundled
from tests.support import json_report, write_chart

NEW, OLD = f"1.{NEWEST_MINOR}", f"1.{NEWEST_MINOR - 1}"
OBJECTS = """
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  hostUsers: true
  volumes: [{name: v, emptyDir: {mode: 511, typo: 1}}]
  containers: [{name: a, image: a, ports: [{containerPort: 70000}], lifecycle: {stopSignal: SIGINT}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: b}, spec: {os: {name: linux}, hostnameOverride: A_B, containers: []}}
---
{apiVersion: certificates.k8s.io/v1, kind: ClusterTrustBundle, metadata: {name: a}, spec: {trustBundle: 1}}
---
{apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR, metadata: {name: a}}
---
{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: a}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [get]}]
"""


def without_newest(rows):
    split = (row.split(" ", 2) for row in rows)
    return [f"{a} {min(int(b), NEWEST_MINOR - 1)} {rest}" for a, b, rest in split if int(a) < NEWEST_MINOR]


@pytest.fixture(scope="module")
def older_release(tmp_path_factory):
    root = tmp_path_factory.mktemp("older")
    package = shutil.copytree(Path(harness.__file__).parent, root / "harness")
    for name in ("policies", "schemas"):
        shutil.copytree(bundled(name), root / name)
    cluster = package / "model/cluster.py"
    cluster.write_text(cluster.read_text().replace(f"MINOR = {NEWEST_MINOR}", f"MINOR = {NEWEST_MINOR - 1}"))
    resources, types = package / "kube/data/resources.json", package / "kube/data/types.json"
    resources.write_text(json.dumps(without_newest(json.loads(resources.read_text()))))
    types.write_text(json.dumps({k: without_newest(v) for k, v in json.loads(types.read_text()).items()}))

    def run(*arguments, cwd):
        command = [sys.executable, "-X", "importtime", "-m", "harness", *arguments, "--format=json"]
        env = os.environ | {"PYTHONPATH": str(root)}
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
        return json.loads(done.stdout), "harness.kube.openapi" in done.stderr

    return run


def test_a_newer_version_gets_the_findings_of_the_release_that_knows_it(older_release, tmp_path):
    (tmp_path / "m.yaml").write_text(OBJECTS)
    arguments = "validate", "m.yaml", f"--kube-version={NEW}"
    report, _ = older_release(*arguments, cwd=tmp_path)
    expected = json_report(*arguments, cwd=tmp_path)
    assert report["findings"] == expected["findings"]
    assert f"removed in Kubernetes {NEW}" in str(report["findings"])
    assert [f"{NEW} " in note and f"rules of {OLD}" in note for note in report["notes"]] == [True]
    assert not expected["notes"]


def test_the_default_version_stays_and_a_newer_one_reaches_the_chart(older_release, tmp_path):
    template = "{{ if .Capabilities.APIVersions.Has `certificates.k8s.io/v1/ClusterTrustBundle` }}apiVersion: v1\nkind: Nothing\nmetadata: {name: a}\n{{ end }}"
    write_chart(tmp_path, {"templates/a.yaml": template})
    report, converted = older_release("check", cwd=tmp_path)
    assert (NEW in str(report), converted, report["summary"]["errors"]) == (False, False, 0)
    report, converted = older_release("check", f"--kube-version={NEW}", cwd=tmp_path)
    assert (converted, report["summary"]["errors"], len(report["notes"])) == (True, 1, 1)


def test_a_version_that_nothing_has_is_refused():
    with pytest.raises(ValueError, match="install a kubernetes-validate that has it"):
        KubeVersion.parse("1.99")
