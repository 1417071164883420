import subprocess

import pytest

from tests.helm.dependencies.charts import chart

DB, UI = ("db", "1.x", "file://../db"), ("ui", ">=1 <2", "file://../ui")


@pytest.fixture
def built(workspace, helm4):
    """A chart whose charts/ and Chart.lock Helm wrote."""
    for name in "db", "ui", "extra":
        chart(workspace.folder / name)
    app = chart(workspace.folder / "app", DB, UI)
    workspace.edit(
        "app/Chart.yaml",
        'db"}',
        'db", "tags": [é], "condition": "db.on", "import-values": [{parent: p, child: c}, e]}',
    )
    subprocess.run([helm4, "dependency", "update", "--skip-refresh", app], check=True, capture_output=True)
    return app


def stale(workspace):
    found = workspace.findings("app", "--offline", family="lint/stale-dependency")
    return [(finding["file"], finding["line"], finding["message"]) for finding in found]


def test_what_helm_built_is_not_stale(workspace, built):
    assert stale(workspace) == []
    for archive in built.glob("charts/*.tgz"):
        archive.unlink()
    assert stale(workspace) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            '"1.x"',
            "1.0.1",
            (
                "app/Chart.yaml",
                5,
                "charts/db-1.0.0.tgz is db 1.0.0, but the chart asks for 1.0.1; "
                "Chart.lock has db 1.0.0, but the chart asks for 1.0.1",
            ),
        ),
        (
            "db.on",
            "db.enabled",
            (
                "app/Chart.lock",
                None,
                "the dependencies have changed since Chart.lock was written: its digest differs",
            ),
        ),
        (
            "dependencies:\n",
            "dependencies:\n  - {name: extra, version: 1.0.0, repository: 'file://../extra'}\n",
            (
                "app/Chart.yaml",
                5,
                "charts/ holds other dependencies, but not extra 1.0.0; Chart.lock does not list extra",
            ),
        ),
        (
            '  - {"name": "ui"',
            "#",
            ("app/Chart.lock", None, "Chart.lock lists ui, which the chart does not depend on"),
        ),
    ],
)
def test_an_edit_of_the_dependencies_is_one_finding(workspace, built, old, new, expected):
    workspace.edit("app/Chart.yaml", old, new)
    assert stale(workspace) == [expected]


def test_an_archive_that_the_lock_file_has_outgrown(workspace, built, helm4):
    old = (built / "charts/db-1.0.0.tgz").read_bytes()
    chart(workspace.folder / "db", version="1.1.0")
    subprocess.run([helm4, "dependency", "update", "--skip-refresh", built], check=True, capture_output=True)
    (built / "charts/db-1.0.0.tgz").write_bytes(old)
    assert stale(workspace) == [
        ("app/Chart.yaml", 5, "charts/db-1.0.0.tgz is db 1.0.0, but Chart.lock has 1.1.0")
    ]


def test_the_requirements_of_a_v1_chart(workspace, helm4):
    chart(workspace.folder / "db")
    files = {
        "Chart.yaml": "apiVersion: v1\nname: app\nversion: 1.0.0",
        "requirements.yaml": "dependencies:\n  - {name: db, version: 1.0, repository: 'file://../db'}",
    }
    app = chart(workspace.folder / "app", files=files)
    subprocess.run([helm4, "dependency", "update", "--skip-refresh", app], check=True, capture_output=True)
    assert stale(workspace) == []
    workspace.edit("app/requirements.yaml", "1.0", "2.0.0")
    ((file, line, message),) = stale(workspace)
    assert (file, line) == ("app/requirements.yaml", 2)
    assert "requirements.lock has db 1.0.0" in message


def test_a_disabled_dependency_whose_folder_is_gone(workspace):
    chart(workspace.folder / "app", DB, files={"values.yaml": "db: {enabled: false}"})
    workspace.edit("app/Chart.yaml", '/db"}', '/db", condition: db.enabled}')
    assert stale(workspace) == [
        ("app/Chart.yaml", 5, "the chart needs db 1.x, but there is no chart at file://../db")
    ]
