import base64
import shutil

import pytest

from tests.workspace import WEB

CONFIG = "snapshots: snapshots\nkube-versions: [1.34]\n"


@pytest.fixture
def repo(workspace):
    workspace.chart("charts/web", WEB | {"ci/ha.yaml": "replicas: 3\n"})
    workspace.write("harness.yaml", CONFIG)
    workspace.update()
    return workspace


def rules(findings):
    return sorted(finding["rule"] for finding in findings)


def test_a_version_bump_is_quiet_and_an_app_version_bump_shows_the_image_once(repo):
    repo.edit("charts/web/Chart.yaml", "version: 1.0.0", "version: 2.0.0")
    assert repo.findings() == []
    repo.edit("charts/web/Chart.yaml", "'1.0'", "'1.1'")
    repo.edit("charts/web/ci/ha.yaml", "3", "4")
    found = {finding["details"]: (sorted(finding["cases"]), finding["line"]) for finding in repo.findings()}
    assert found == {
        "@@ spec.template.spec.containers[web].image\n- example.com/web:1.0\n+ example.com/web:1.1": (
            ["web[ci/ha-1.34]", "web[defaults-1.34]"],
            16,
        ),
        "@@ spec.replicas\n- 3\n+ 4": (["web[ci/ha-1.34]"], 7),
    }
    repo.update()
    assert repo.findings() == []


def test_a_changed_secret_shows_but_neither_value_does(repo):
    repo.edit("charts/web/values.yaml", "first-s3cret", "second-s3cret")
    status, text = repo.run("check", "--format=html", "-o", "r.html", "--format=markdown", "-o", "r.md")
    assert status == 1
    assert "@@ data.password" in text
    text += "".join(
        [*repo.snapshots().values(), *((repo.folder / name).read_text() for name in ("r.html", "r.md"))]
    )
    for value in ("first-s3cret", "second-s3cret"):
        assert value not in text
        assert base64.b64encode(value.encode()).decode() not in text


def test_missing_and_unused_snapshots_fail_until_updated(repo):
    (repo.folder / "charts/web/ci/ha.yaml").rename(repo.folder / "charts/web/ci/big.yaml")
    stored = repo.folder / "snapshots"
    shutil.copytree(stored / "charts/web", stored / "charts/gone")
    shutil.copy(stored / "charts/web/secret.web.yaml", stored / "charts/web/left-over.yaml")
    repo.write("snapshots/charts/web/notes.yaml", "mine: true\n")
    assert rules(repo.findings()) == ["snapshot/missing", *["snapshot/unused"] * 3]
    repo.update()
    assert repo.findings() == []
    names = ("cases", "deployment.web", "notes", "secret.web")
    assert sorted(repo.snapshots()) == [f"charts/web/{name}.yaml" for name in names]
    assert not (stored / "charts/gone").exists()


@pytest.mark.parametrize("selection", [["--case=defaults"], ["charts/other"], ["--kube-version=1.30"]])
def test_a_partial_run_spares_what_it_did_not_select(repo, selection):
    repo.chart("charts/other")
    repo.write("harness.yaml", CONFIG.replace("1.34", "1.30, 1.34"))
    (repo.folder / "charts/web/ci/ha.yaml").unlink()
    repo.update(*selection)
    assert "replicas: 3" in repo.snapshots()["charts/web/deployment.web.yaml"]
    assert repo.findings(*selection) == []


def test_a_failed_render_keeps_its_snapshot_and_the_others_are_written(repo):
    repo.write("charts/web/ci/ha.yaml", "replicas: '['\n")
    repo.edit("charts/web/values.yaml", "replicas: 1", "replicas: 2")
    status, text = repo.run("update")
    assert status == 1
    assert "web[ci/ha-1.34]: YAML parse error" in text
    stored = repo.snapshots()["charts/web/deployment.web.yaml"]
    assert ("replicas: 1" in stored, "replicas: 2" in stored, "replicas: 3" in stored) == (False, True, True)


def test_a_damaged_snapshot_is_named_and_only_a_whole_update_replaces_it(repo):
    good = repo.snapshots()
    repo.edit("snapshots/charts/web/deployment.web.yaml", "  spec:\n", "<<<<<<< HEAD\n  spec:\n")
    for command in (["check"], ["update", "--case=defaults"]):
        status, text = repo.run(*command)
        assert (status, "snapshots/charts/web/deployment.web.yaml:" in text) == (2, True)
    repo.update()
    assert repo.snapshots() == good


def test_the_upgrade_rules_see_real_changes_from_the_snapshot_but_not_its_masks(workspace):
    template = """
        apiVersion: v1
        kind: Secret
        metadata: {name: s, labels: {note: {{ .Values.note }} }}
        immutable: true
        data: {fixed: {{ b64enc .Values.fixed }}, random: {{ randAlpha 9 | b64enc }} }
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: c, labels: {note: {{ .Values.note }} }}
        immutable: true
        data: {version: {{ .Chart.Version }}, copy: {{ .Values.fixed }}, hidden: x}
        """
    workspace.chart("web", {"templates/a.yaml": template, "values.yaml": "{note: a, fixed: first-s3cret}"})
    workspace.write("harness.yaml", CONFIG + "mask: [{object: ConfigMap/c, path: data.hidden}]\n")
    workspace.update()

    def since_the_snapshot():
        return [found for found in workspace.findings() if "to itself" not in (found["details"] or "")]

    workspace.edit("web/values.yaml", "note: a", "note: b")
    assert rules(since_the_snapshot()) == ["snapshot/changed"]
    workspace.edit("web/values.yaml", "first", "second")
    refused = since_the_snapshot()
    assert ("upgrade/immutable", "Secret") in [(found["rule"], found["object"]["kind"]) for found in refused]


@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "snapshots are off"), (["--snapshots=s", "--set=a=1"], "that are declared")]
)
def test_an_update_with_nothing_to_write_says_so(workspace, arguments, cause):
    workspace.chart("web")
    status, text = workspace.run("update", *arguments)
    assert (status, cause in text) == (2, True)


def test_a_baseline_accepts_todays_findings(workspace):
    workspace.chart("web", WEB | {"values.yaml": "{replicas: many, password: x}"})
    assert workspace.run("check")[0] == 1
    workspace.update("--baseline=accepted.yaml")
    assert workspace.run("check", "--baseline=accepted.yaml")[0] == 0


def test_renaming_a_chart_folder_by_case_alone_changes_nothing(repo):
    before = repo.snapshots()
    (repo.folder / "charts/web").rename(repo.folder / "charts/Web")
    repo.update()
    assert repo.snapshots() == before


def test_two_charts_never_share_a_snapshot(repo):
    repo.chart("charts/.db")
    repo.chart("charts/__db")
    repo.write("harness.yaml", CONFIG + "charts: {charts/.db: {}, charts/__db: {}}\n")
    before = repo.snapshots()
    status, text = repo.run("update")
    assert (status, "would share the snapshots in charts/__db" in text) == (2, True)
    assert repo.snapshots() == before


@pytest.mark.parametrize(
    ("config", "arguments"),
    [
        ("snapshots: ../outside", []),
        ("snapshots: link", []),
        ("snapshots: link/deeper", []),
        ("snapshots: .git/hooks", []),
        ("kube-versions: [1.34]", ["--snapshots=link"]),
    ],
)
def test_a_pull_request_cannot_point_the_snapshots_elsewhere(workspace, config, arguments):
    workspace.chart("web")
    workspace.write("harness.yaml", config)
    (outside := workspace.folder.parent / "outside").mkdir()
    (workspace.folder / "link").symlink_to(outside)
    assert workspace.run("update", *arguments)[0] == 2
    assert [*outside.iterdir(), *workspace.folder.glob(".git")] == []


def test_snapshots_inside_a_chart_at_the_top_of_its_repository(workspace):
    workspace.chart(".", WEB | {"harness.yaml": CONFIG})
    workspace.update()
    assert sorted(workspace.snapshots()) == [
        "web/cases.yaml",
        "web/deployment.web.yaml",
        "web/secret.web.yaml",
    ]
    assert workspace.findings() == []


def test_a_whole_update_warns_of_a_mask_that_matches_nothing(repo):
    repo.write("harness.yaml", CONFIG + "mask: [{path: spec.replicas}, {path: spec.replica}]\n")
    warnings = [line for line in repo.run("update")[1].splitlines() if line.startswith("warning")]
    assert warnings == ["warning  the mask for spec.replica matches nothing"]
    assert "warning" not in repo.run("update", "--case=defaults")[1]
