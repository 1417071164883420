"""What `--rehearse` adds to `check` and `diff`."""

import pytest

from harness.engine.rehearsal import with_rehearsed_findings
from harness.model import Severity
from harness.rules.rehearsal import INSTALL_FAILED, PODS_REFUSED
from harness.rules.rule import Rule
from harness.server.pool import ServerPool
from tests.custom_resources import crd, stream, widget
from tests.real_server import control_plane
from tests.support import json_report, manifests

FLAGS = "--rehearse", "--kube-version=1.34", "--namespace=apps"
# Only a real server evaluates an admission policy, so no offline rule can know what it denies.
POLICY = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [configmaps, pods]}]
  validations:
    - {expression: "object.metadata.?labels.team.orValue('') != 'nobody'", message: name a team}
    - {expression: "oldObject == null || oldObject.metadata.?labels.team == object.metadata.?labels.team", message: teams stay}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: p}
spec: {policyName: p, validationActions: [Deny]}
"""
CONVERTER = {
    "clientConfig": {"service": {"name": "a", "namespace": "apps"}},
    "conversionReviewVersions": ["v1"],
}
CONFIG_MAP = "# Settings.\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {team: %s}\n"
WORKLOAD = """
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {team: nobody}}
  template:
    metadata: {labels: {team: nobody}}
    spec:
      containers: [{name: a, image: "a:1"}]
"""


@pytest.fixture
def repository(workspace, monkeypatch):
    """A workspace whose cluster has the policy. Its runs share the tests' control plane."""
    running = {(34, True): control_plane()}
    monkeypatch.setattr("harness.server.pool.ServerPool", lambda offline: ServerPool(offline, running))
    workspace.write("policy.yaml", POLICY)
    workspace.write("harness.yaml", "discover: [.]\nclusters:\n  own: {objects: [policy.yaml]}")
    return workspace


def rehearsed(workspace, *arguments):
    report = workspace.report(*arguments, *FLAGS, "--cluster=own")
    return [each for each in report["findings"] if "rehearsal" in each["rule"]]


def places(findings):
    return sorted((each["rule"], each["file"], each["line"]) for each in findings)


def test_check_places_helms_failure_and_refused_pods_in_the_templates(repository):
    repository.chart("denied", {"templates/a.yaml": CONFIG_MAP % "nobody"})
    repository.chart("idle", {"templates/a.yaml": WORKLOAD})
    servicemonitor = (
        "apiVersion: monitoring.coreos.com/v1\nkind: ServiceMonitor\nmetadata: {name: a}\nspec: {}"
    )
    repository.chart("fine", {"templates/a.yaml": CONFIG_MAP % "web", "templates/b.yaml": servicemonitor})
    found = rehearsed(repository, "check")
    assert places(found) == [
        ("install/rehearsal-failed", "denied/templates/a.yaml", 3),
        ("runtime/rehearsal-refused-pods", "idle/templates/a.yaml", 8),
    ]
    assert all(
        each["message"].endswith("name a team") and "--rehearse" in each["reproduce"] for each in found
    )


def test_diff_upgrades_from_the_base_and_reports_only_what_is_new(repository):
    repository.chart("web", {"templates/a.yaml": CONFIG_MAP % "one", "templates/b.yaml": WORKLOAD})
    repository.commit()
    repository.edit("web/templates/a.yaml", "one", "two")
    (found,) = rehearsed(repository, "diff", "--base=HEAD")
    assert (found["rule"], found["file"]) == ("upgrade/rehearsal-failed", "web/templates/a.yaml")
    assert found["message"].endswith("teams stay")


def test_a_template_that_fails_only_on_a_real_cluster_is_shown_at_its_line(repository):
    text = '\n{{ if lookup "flowcontrol.apiserver.k8s.io/v1" "FlowSchema" "" "exempt" }}\n{{ fail "found" }}{{ end }}\n'
    repository.chart("web", {"templates/a.yaml": CONFIG_MAP % "web" + text})
    assert places(rehearsed(repository, "check")) == [("install/rehearsal-failed", "web/templates/a.yaml", 9)]


def test_a_failure_that_only_a_rehearsal_has_is_a_warning(repository):
    definition = crd("{type: integer}", conversion={"strategy": "Webhook", "webhook": CONVERTER})
    versions = definition["spec"]["versions"]
    versions.append({**versions[0], "name": "v2", "storage": False})
    newer = widget("1", apiVersion="example.com/v2")
    repository.chart("web", {"crds/a.yaml": stream(definition), "templates/a.yaml": stream(newer)})
    (found,) = rehearsed(repository, "check")
    assert (found["rule"], found["severity"]) == ("install/rehearsal-incomplete", "warning")


def test_a_hook_that_an_offline_rule_knows_to_hang_is_reported_once(repository):
    job = """
        apiVersion: batch/v1
        kind: Job
        metadata: {name: web, annotations: {helm.sh/hook: pre-install}}
        spec: {template: {spec: {serviceAccountName: web, restartPolicy: Never, containers: [{name: a, image: "a:1"}]}}}
        """
    account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}"
    repository.chart("web", {"templates/a.yaml": job, "templates/b.yaml": account})
    (found,) = repository.report("check", *FLAGS)["findings"]
    assert found["severity"] == "error" and "rehearsal" not in found["rule"]


def test_a_run_of_its_own_with_workers_says_a_fault_once(workspace):
    workspace.chart("bad", {"templates/a.yaml": CONFIG_MAP % "'a b'"})
    workspace.chart("good", {"templates/a.yaml": CONFIG_MAP % "web"})
    report = json_report("check", *FLAGS, "--jobs=2", cwd=workspace.folder)
    assert [(each["chart"], each["rule"].partition("/")[0]) for each in report["findings"]] == [
        ("bad", "api")
    ]


def test_a_real_failure_replaces_a_warning_about_the_same_field_and_yields_to_an_error():
    one, other = manifests(CONFIG_MAP % "a" + "---" + WORKLOAD)
    real = INSTALL_FAILED.finding(one, ("data",), "fails")
    warning, error = (
        Rule("ref/a", level, "", "").finding(one, ("data",), "said")
        for level in (Severity.WARNING, Severity.ERROR)
    )
    elsewhere = Rule("api/a", Severity.ERROR, "", "").finding(other, None, "needs 'acct'")
    assert with_rehearsed_findings([warning, elsewhere], [real]) == [elsewhere, real]
    assert with_rehearsed_findings([error], [real]) == [error]
    same, new = (
        PODS_REFUSED.finding(other, None, f'serviceaccount "{name}" not found') for name in ("acct", "b")
    )
    assert with_rehearsed_findings([elsewhere], [same, new]) == [elsewhere, new]


@pytest.mark.parametrize(
    ("version", "said"), [("1.18", "needs Kubernetes 1.20"), ("1.27", "the nearest is 1.25")]
)
def test_a_version_that_cannot_be_rehearsed_is_one_message(workspace, version, said):
    workspace.chart("web")
    status, text = workspace.run("check", "--rehearse", f"--kube-version={version}")
    assert status == 2 and text.startswith("helm-harness: --rehearse") and said in text
