import json

import pytest

from tests.helm.dependencies.charts import chart, only_finding, render
from tests.support import cli, json_report, write_files

REMOTE = "https://charts.example.invalid"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nested_local_dependencies_are_built_outside_the_chart(tmp_path, each_helm):
    app = chart(tmp_path / "app", ("db", "1.x", "file://../db"), files={".helmignore": "db/\n/*.tgz"})
    chart(tmp_path / "db", ("base", "", "file://../lib/base"), version="1.4.0")
    chart(tmp_path / "lib/base")
    before = contents(tmp_path)
    assert render(app)[0] == ["app-1.0.0", "base-1.0.0", "db-1.4.0"]
    assert contents(tmp_path) == before


def test_a_fault_in_a_dependency_shows_at_once_and_names_its_real_file(tmp_path):
    chart(tmp_path / "app", ("db", "1.x", "file://../db"))
    chart(tmp_path / "db")
    assert json_report("check", "app", cwd=tmp_path)["findings"] == []
    write_files(
        tmp_path, {"db/templates/new.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndatas: {}"}
    )
    (finding,) = json_report("check", "app", cwd=tmp_path)["findings"]
    assert (finding["rule"], finding["file"]) == ("schema/unknown-field", "db/templates/new.yaml")


def test_two_dependencies_whose_folders_have_one_name(tmp_path):
    app = chart(tmp_path / "app", ("db", "", "file://../db/chart"), ("ui", "", "file://../ui/chart"))
    for name in "db", "ui":
        chart(tmp_path / name / "chart", name=name)
    assert render(app)[0] == ["app-1.0.0", "db-1.0.0", "ui-1.0.0"]


def test_an_example_chart_can_depend_on_the_chart_that_holds_it(tmp_path):
    chart(tmp_path / "db")
    chart(tmp_path / "db/examples/app", ("db", "*", "file://../.."))
    assert render(tmp_path / "db", "examples/app")[0] == ["app-1.0.0", "db-1.0.0"]


def test_one_chart_under_two_aliases_and_a_vendored_one(tmp_path):
    needs = (
        ("db", "1.0.0", "file://../db", "left"),
        ("db", "1.0.0", "file://../db", "right"),
        ("ui", "1.0.0", REMOTE),
    )
    app = chart(tmp_path / "app", *needs)
    chart(tmp_path / "db")
    chart(app / "charts/any-folder", name="ui")
    assert render(app, "--offline")[0] == ["app-1.0.0", "left-1.0.0", "right-1.0.0", "ui-1.0.0"]


def test_requirements_of_a_v1_chart_saved_on_windows(tmp_path):
    app = chart(tmp_path / "app", files={"Chart.yaml": "apiVersion: v1\nname: app\nversion: 1.0.0"})
    listed = "\ufeff# needs\r\ndependencies:\r\n  - {name: db, version: 1, repository: 'file://../db'}\r\n"
    (app / "requirements.yaml").write_bytes(listed.encode())
    finding = only_finding(app)
    assert (finding["file"], finding["line"]) == ("requirements.yaml", 3)
    chart(tmp_path / "db", version="1.2.0")
    assert render(app)[0] == ["app-1.0.0", "db-1.2.0"]


@pytest.mark.parametrize(
    ("need", "cause"),
    [
        (("db", "2.x", "file://../db"), "file://../db holds db 1.0.0"),
        (("other", "1.x", "file://../db"), "file://../db holds db 1.0.0"),
        (("app", "1.x", "file://."), "in a circle"),
        (("db", "1.x", ""), "names no repository"),
        (("ui", "1.x", "@stable"), "no repository is called stable"),
        (("ui", "1.x", "s3://bucket"), "is not a file://, http(s):// or oci:// repository"),
        (("db", "2.x", REMOTE), "--offline forbids"),
    ],
)
def test_what_cannot_be_had_is_one_finding_on_its_line(tmp_path, need, cause):
    chart(tmp_path / "db")
    finding = only_finding(chart(tmp_path / "app", need), "--offline")
    assert cause in finding["message"]
    assert (finding["file"], finding["line"]) == ("Chart.yaml", 5)


def test_offline_a_sibling_stands_in_and_the_other_charts_go_on(tmp_path):
    lock = "dependencies: [{name: db, version: 1.1.0}]"
    chart(tmp_path / "newest", ("db", "1.x", REMOTE))
    chart(tmp_path / "locked", ("db", "1.x", REMOTE), files={"Chart.lock": lock})
    chart(tmp_path / "stuck", ("db", "3.x", REMOTE), ("ui", "1.x", REMOTE), ("db", "2.x", REMOTE, "b"))
    for version in "1.1.0", "1.10.0", "2.0.0":
        chart(tmp_path / version / "db", version=version)
    done = cli("render", "--offline", "--case=newest*", "--case=locked*", cwd=tmp_path)
    assert "using 1.10.0/db as db 1.x" in done.stderr
    assert "using 1.1.0/db as db 1.1.0" in done.stderr
    done = cli("check", "--offline", "--jobs=2", "--format=json", cwd=tmp_path)
    assert done.stderr.count("using ") == 2
    report = json.loads(done.stdout)
    (finding,) = report["findings"]
    assert finding["chart"] == "stuck"
    assert "needs db 3.x" in finding["message"] and "needs ui 1.x" in finding["message"]
    assert report["summary"]["objects"] == 7


def test_a_run_on_one_chart_finds_the_sibling_beside_it(tmp_path):
    chart(tmp_path / "db")
    assert render(chart(tmp_path / "app", ("db", "1.x", REMOTE)), "--offline")[0] == ["app-1.0.0", "db-1.0.0"]


@pytest.mark.parametrize("pattern", ["charts/", "*.tgz"])
def test_a_dependency_that_helmignore_would_hide_is_missing(tmp_path, pattern):
    chart(tmp_path / "db")
    app = chart(tmp_path / "app", ("db", "1.x", "file://../db"), files={".helmignore": pattern})
    assert ".helmignore hides charts/db-1.0.0.tgz" in only_finding(app)["message"]


@pytest.mark.parametrize(
    ("fields", "off", "on"),
    [
        ("version: 1.0.0, condition: db.enabled", "db: {enabled: false, size: 1}", "db.enabled=true"),
        (
            "version: '>1.2 <2', alias: store, condition: store.enabled",
            "store: {enabled: false}",
            "store.enabled=null",
        ),
        ("version: ~2.1.0-0, tags: [data]", "tags: {data: false}", "tags.data=true"),
    ],
)
def test_only_the_cases_that_enable_a_dependency_need_it(workspace, each_helm, fields, off, on):
    app = chart(workspace.folder / "app", files={"values.yaml": off})
    with (app / "Chart.yaml").open("a") as metadata:
        metadata.write(f"dependencies:\n  - {{name: db, repository: '{REMOTE}', {fields}}}")
    report = workspace.report("check", "app", "--offline")
    assert (report["findings"], report["summary"]["objects"]) == ([], 1)
    assert "The cases that switch it off were checked" in workspace.run("check", "app", "--offline")[1]
    (finding,) = workspace.report("check", "app", "--offline", f"--set={on}")["findings"]
    assert (finding["rule"], finding["file"], finding["line"]) == (
        "render/missing-dependency",
        "app/Chart.yaml",
        5,
    )


def test_a_dependency_of_a_dependency_can_be_switched_off(workspace):
    chart(workspace.folder / "app", ("db", "1.x", "file://../db", "store"))
    chart(workspace.folder / "db", ("disk", "1.x", REMOTE))
    workspace.edit("db/Chart.yaml", 'invalid"}', 'invalid", condition: disk.enabled}')
    (finding,) = workspace.report("check", "app", "--offline")["findings"]
    assert (finding["rule"], finding["file"]) == ("render/missing-dependency", "db/Chart.yaml")
    report = workspace.report("check", "app", "--offline", "--set=store.disk.enabled=false")
    assert (report["findings"], report["summary"]["objects"]) == ([], 2)
