import shutil

import pytest

from tests.workspace import WEB

DEPLOYMENT = "charts/web/templates/deployment.yaml"
CLAIM = """
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    """
ROLE = """
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: web}
    rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
    """


@pytest.fixture
def repo(workspace):
    extras = {"ci/ha.yaml": "replicas: 3\n", "templates/claim.yaml": CLAIM, "templates/role.yaml": ROLE}
    workspace.chart("charts/web", WEB | extras)
    workspace.write(".gitattributes", "ci export-ignore\n")
    workspace.commit()
    return workspace


def diff(repo, *arguments):
    return repo.report("diff", "--base=main", "--kube-version=1.34", *arguments)


def states(report):
    return {case["id"]: case["status"] for chart in report["charts"] for case in chart["cases"]}


def fields(report):
    return [tuple(field.values()) for change in report["changes"] for field in change["fields"]]


def test_what_matters_comes_first_and_the_checkout_is_left_alone(repo):
    repo.edit(DEPLOYMENT, "{app: web}", "{app: web, tier: a}")
    repo.edit("charts/web/Chart.yaml", "'1.0'", "'1.1'")
    repo.edit("charts/web/templates/role.yaml", "[get]", "[get, delete]")
    repo.edit("charts/web/ci/ha.yaml", "3", "many")
    (repo.folder / "charts/web/templates/claim.yaml").unlink()
    state = repo.git("status", "--porcelain"), (repo.folder / ".git/index").read_bytes()
    report = diff(repo)
    assert (repo.git("status", "--porcelain"), (repo.folder / ".git/index").read_bytes()) == state
    topics = list(dict.fromkeys(highlight["topic"] for highlight in report["highlights"]))
    assert topics == ["refused-upgrade", "data-at-risk", "permissions", "new-finding", "restart", "image"]
    assert report["findings"][0]["file"] == DEPLOYMENT
    assert report["findings"][0]["reproduce"].startswith("helm-harness diff --base main charts/web ")
    assert report["highlights"][-1]["text"] == "example.com/web:1.0 → 1.1"
    assert fields(report).count(("spec.selector.matchLabels.tier", None, "a")) == 1
    status, text = repo.run("diff", "--base=main", "--kube-version=1.34")
    assert (status, text.splitlines()[0]) == (1, "Refused upgrades")
    assert "An upgrade would be refused. Data is at risk. The change brings 1 new error. " in text


def test_the_merge_base_is_used_and_a_version_bump_is_no_change(repo):
    repo.git("branch", "topic")
    repo.edit("charts/web/values.yaml", "replicas: 1", "replicas: 9")
    repo.commit()
    repo.git("checkout", "topic")
    repo.edit("charts/web/Chart.yaml", "1.0.0", "1.0.1")
    report = diff(repo)
    assert (report["changes"], report["highlights"]) == ([], [])
    assert report["charts"][0]["versionAfter"] == "1.0.1"


def test_a_version_label_on_pods_restarts_them(repo):
    repo.edit(DEPLOYMENT, "      labels: {app: web}", "      labels: {app: web, v: '{{ .Chart.Version }}'}")
    repo.commit()
    repo.edit("charts/web/Chart.yaml", "1.0.0", "1.0.1")
    assert [highlight["topic"] for highlight in diff(repo)["highlights"]] == ["restart"]


def test_a_fixed_finding_is_listed_and_one_that_only_moved_is_not(repo):
    repo.edit(DEPLOYMENT, "  replicas:", "  pased: true\n  minReady: 1\n  replicas:")
    repo.commit()
    repo.edit(DEPLOYMENT, "  pased: true\n", "")
    (fixed,) = diff(repo)["highlights"]
    assert (fixed["topic"], "pased" in fixed["text"]) == ("fixed-finding", True)


def test_a_new_case_is_shown_as_it_differs_and_a_renamed_one_is_no_change(repo):
    repo.git("mv", "charts/web/ci/ha.yaml", "charts/web/ci/big.yaml")
    repo.write("charts/web/ci/huge.yaml", "replicas: 30\n")
    report = diff(repo)
    assert states(report) == {
        "web[defaults-1.34]": "unchanged",
        "web[ci/big-1.34]": "unchanged",
        "web[ci/huge-1.34]": "added",
    }
    assert fields(report) == [("spec.replicas", "1", "30")]


@pytest.mark.parametrize("paths", [[], ["site"]])
def test_a_renamed_chart_is_compared_with_its_old_self_also_from_a_subfolder(repo, monkeypatch, paths):
    repo.git("mv", "charts/web", "charts/site")
    repo.edit("charts/site/Chart.yaml", "name: web", "name: site")
    monkeypatch.chdir("charts")
    report = diff(repo, *paths)
    assert [(chart["chart"], chart["renamedFrom"]) for chart in report["charts"]] == [("site", "web")]
    assert fields(report) == [("metadata.labels.chart", "web-0.0.0-pinned", "site-0.0.0-pinned")]


def test_added_removed_and_broken_charts(repo):
    repo.chart("charts/old", {"templates/role.yaml": ROLE})
    repo.commit()
    shutil.rmtree(repo.folder / "charts/old")
    repo.chart("charts/new", {"templates/claim.yaml": CLAIM})
    repo.write("charts/web/ci/ha.yaml", "replicas: '['\n")
    report = diff(repo)
    assert states(report) == {
        "new[defaults-1.34]": "added",
        "old[defaults-1.34]": "removed",
        "web[defaults-1.34]": "unchanged",
        "web[ci/ha-1.34]": "failed",
    }
    assert [change["status"] for change in report["changes"]] == ["added"]
    assert states(diff(repo, "charts/web", "--case=defaults")) == {"web[defaults-1.34]": "unchanged"}


def test_a_value_that_is_secret_on_either_side_stays_hidden(repo):
    repo.edit("charts/web/templates/secret.yaml", "{{ .Values.password | b64enc }}", "eA==")
    repo.edit(DEPLOYMENT, "@db", "@other")
    status, text = repo.run("diff", "--base=main")
    assert (status, "@other" in text, "first-s3cret" in text) == (0, True, False)


def test_a_base_that_cannot_be_read_is_said_to_be_so(repo):
    repo.write("harness.yaml", "snapshot: x\n")
    repo.commit()
    repo.write("harness.yaml", "kube-versions: [1.34]\n")
    report = diff(repo)
    assert "harness.yaml:1" in report["notes"][0]
    assert set(states(report).values()) == {"added"}


def test_a_shallow_clone_is_told_how_to_fetch_the_base(repo, monkeypatch):
    repo.write("README", "x")
    repo.commit()
    repo.git("clone", "--depth=1", repo.folder.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    status, text = repo.run("diff", "--base=HEAD~1")
    assert (status, "git fetch --unshallow" in text) == (2, True)


def test_an_edit_that_no_case_renders_is_pointed_out(repo):
    repo.write("charts/web/templates/extra.yaml", "{{ if .Values.extra }}kind: Typo{{ end }}")
    assert diff(repo)["charts"][0]["unseenEdits"] == ["templates/extra.yaml"]
    repo.write("charts/web/ci/ha.yaml", "replicas: 4\n")
    assert diff(repo)["charts"][0]["unseenEdits"] == []


def test_a_label_on_many_objects_is_shown_once_and_after_the_rest(repo):
    maps = "{{ range until 5 }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c{{ . }}, labels: {a: b} } }\n{{ end }}"
    repo.write("charts/web/templates/maps.yaml", maps)
    repo.commit()
    repo.edit("charts/web/templates/maps.yaml", "a: b", "a: c")
    repo.edit("charts/web/ci/ha.yaml", "3", "4")
    lines = repo.run("diff", "--base=main")[1].splitlines()
    assert [line for line in lines if line.startswith("changed")] == [
        "changed Deployment/web",
        "changed 5 ConfigMap objects",
    ]
    assert sum(line.count("ConfigMap/c4") for line in lines) == 1


def test_a_null_default_that_helm_3_prints_is_a_change(workspace, helm3, monkeypatch):
    template = (
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: {{ toJson .Values | quote }} } }"
    )
    workspace.chart("web", {"templates/a.yaml": template, "values.yaml": "a: 1\n"})
    workspace.commit()
    workspace.write("web/values.yaml", "a: 1\nb:\n")
    monkeypatch.setenv("HELM", str(helm3))
    assert fields(diff(workspace)) == [("data.a > b", None, "null")]
