import json

from tests.workspace import WEB

SUITE = """\
templates: [deployment.yaml]
tests:
  - {it: "scales [fast]", asserts: [{equal: {path: spec.replicas, value: 2}}]}
  - {it: is stored, asserts: [{matchSnapshot: {path: kind}}]}
  - {it: waits, skip: {reason: later}, asserts: [{isKind: {of: Job}}]}
"""
SCALES, STORED, WAITS = (f"web/tests/a_test.yaml: {name}" for name in ("scales [fast]", "is stored", "waits"))


def test_each_test_of_a_suite_is_an_item(workspace, run_pytest):
    workspace.chart("web", WEB | {"tests/a_test.yaml": SUITE})
    workspace.write("harness.yaml", "unittest: true\n")
    run = run_pytest("-k", "a_test", "--harness-report", "json=report.json")
    assert run.verdicts == {SCALES: "failed", STORED: "passed", WAITS: "skipped"}
    assert "expected spec.replicas to equal 2, but it is 1" in run.text
    summary = json.loads((workspace.folder / "report.json").read_text())["summary"]
    assert [summary[key] for key in ("tests", "passed", "failed", "skipped")] == [3, 1, 1, 1]
    assert run_pytest("--lf").verdicts == {SCALES: "failed"}


def test_an_update_spares_the_snapshots_of_tests_that_did_not_run(workspace, run_pytest):
    stored = "tests/__snapshot__/a_test.yaml.snap"
    workspace.chart("web", WEB | {"tests/a_test.yaml": SUITE, stored: "is stored: {1: Job}\nwaits: {1: a}\n"})
    workspace.write("harness.yaml", "unittest: true\n")
    assert run_pytest("-k", "stored", "--harness-update").verdicts == {STORED: "passed"}
    assert (
        workspace.folder / "web" / stored
    ).read_text() == "is stored:\n  1: |\n    Deployment\nwaits:\n  1: a\n"
