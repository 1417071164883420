"""--changed-since and diff follow links as a check does."""

import re

import pytest

from harness.plan.planner import make_plan
from harness.plan.selection import Selection
from tests.support import write_chart, write_files

OBJECT = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
CONFIG = """
    policies: [policies]
    clusters: {lab: {objects: [objects]}}
    charts:
      a: {cluster: lab}
      b: {cases: {one: {values: [../envs/one.yaml]}}}
      c: {}
"""
LINKS = {
    "policies/p.yaml": "../common/policy.yaml",
    "objects/o.yaml": "../common/object.yaml",
    "envs": "common/envs",
    "common/envs/one.yaml": "../hop.yaml",
    "common/hop.yaml": "values.yaml",
    "a/files": "../common/files",
    "common/files/inner.txt": "../real.txt",
    "common/files/self": ".",
    "lib": "common/lib-1",
    "common/lib-1/note.txt": "../note.txt",
}


@pytest.fixture
def repository(workspace):
    root = workspace.folder
    for name in "a", "b", "c", "common/lib-1", "common/lib-2":
        write_chart(root / name, {})
    workspace.edit(
        "c/Chart.yaml", "1.0.0\n", "1.0.0\ndependencies: [{name: lib-1, repository: 'file://../lib'}]"
    )
    texts = dict.fromkeys(["values.yaml", "other.yaml", "real.txt", "note.txt"], "")
    write_files(root / "common", texts | {"policy.yaml": "[]\n", "object.yaml": OBJECT})
    workspace.write("harness.yaml", CONFIG)
    for name, target in LINKS.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).symlink_to(target)
    workspace.commit()
    return root


def selected():
    return {case.chart.name for case in make_plan(Selection(changed_since="HEAD")).cases}


@pytest.mark.parametrize(
    ("edited", "charts"),
    [
        ("policy.yaml", "abc"),
        ("object.yaml", "a"),
        ("values.yaml", "b"),
        ("real.txt", "a"),
        ("note.txt", "c"),
        ("other.yaml", ""),
    ],
)
def test_an_edit_behind_links(repository, edited, charts):
    with (repository / "common" / edited).open("a") as file:
        file.write("# edited\n")
    assert selected() == set(charts)


@pytest.mark.parametrize(
    ("link", "target", "charts"), [("common/hop.yaml", "other.yaml", "b"), ("lib", "common/lib-2", "c")]
)
def test_a_retargeted_link(repository, link, target, charts):
    (repository / link).unlink()
    (repository / link).symlink_to(target)
    assert selected() == set(charts)


def test_a_deleted_target(repository):
    (repository / "common/real.txt").unlink()
    assert selected() == {"a"}


@pytest.mark.parametrize("place", ["absolute", "outside", "ignored"])
def test_the_base_of_a_diff_follows_links_as_the_checkout_does(workspace, place):
    root = workspace.folder
    target = {"absolute": root / "text", "outside": "../../text", "ignored": "../build/text"}[place]
    template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ .Files.Get `text` }} }}"
    write_chart(root / "web", {"templates/a.yaml": template})
    write_files(root, {"text": "old", "../text": "old", "build/text": "old", ".gitignore": "build"})
    (root / "web/text").symlink_to(target)
    workspace.commit()
    if place == "absolute":
        workspace.write("text", "old-new")
    else:
        workspace.edit("web/templates/a.yaml", "`text` }}", "`text` }}-new")
    _, printed = workspace.run("diff", "--base=HEAD")
    assert re.search(r"\bold\b[^-].*old-new", printed), printed
