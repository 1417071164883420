"""What the controlling process does once all tests have reported: snapshots, coverage, and workers."""

import json
import shutil

import pytest

from tests.charts import CONFIG_MAP, settings_chart

CONFIG = """
    snapshots: snapshots
    kube-versions: [1.30]
    charts:
      web:
        ci-values: false
        cases:
          quiet: {}
          loud: {set: {loud: true}}
"""
BRANCHING = (
    CONFIG_MAP + "    {{- if .Values.loud }}\n      a: b\n    {{- else }}\n      c: d\n    {{- end }}\n"
)
HAND_WRITTEN = """
    def test_one(helm_harness):
        helm_harness.render("web").assert_matches_snapshot()

    def test_two(helm_harness):
        helm_harness.render("web", set={"loud": True}).assert_matches_snapshot("loud")
"""


@pytest.fixture
def repository(workspace):
    files = {"templates/settings.yaml": BRANCHING, "values.yaml": "level: info\nloud: false"}
    settings_chart(workspace.folder / "web", files)
    workspace.write("harness.yaml", CONFIG)
    return workspace


def stored(workspace):
    folder = workspace.folder / "__snapshots__"
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.yaml"))


def test_snapshots_are_missing_then_written_then_compared(repository, run_pytest):
    assert "snapshot/missing" in run_pytest().text
    assert run_pytest("--harness-update").status == 0
    assert run_pytest().status == 0
    repository.edit("web/templates/settings.yaml", "a: b", "a: changed")
    run = run_pytest()
    assert run.verdicts == {"web[quiet-1.30]": "passed", "web[loud-1.30]": "failed"}
    assert "changed" in run.text and ".py" not in run.text


def test_an_unused_snapshot_fails_a_whole_run_and_a_partial_one_spares_it(repository, run_pytest):
    repository.update()
    repository.edit("harness.yaml", "loud: {set: {loud: true}}", "other: {}")
    assert run_pytest("--harness-update", "-k", "other").status == 0
    run = run_pytest()
    assert (run.status, set(run.verdicts.values())) == (1, {"passed"})
    assert "there is a snapshot, but no case, for loud" in run.text
    assert run_pytest("--harness-update").status == run_pytest().status == 0


def test_updating_says_so_if_snapshots_are_off(repository, run_pytest):
    repository.write("harness.yaml", "{}")
    assert "add `snapshots: snapshots` to harness.yaml" in run_pytest("--harness-update").text


def test_snapshots_of_hand_written_tests(repository, run_pytest):
    (repository.folder / "harness.yaml").unlink()
    repository.write("test_web.py", HAND_WRITTEN)
    repository.write("test_gone.py", HAND_WRITTEN)
    assert "this test has no snapshot" in run_pytest().text
    assert run_pytest("--harness-update").status == run_pytest().status == 0
    everything = stored(repository)
    assert everything[2:] == ["test_web/test_one.yaml", "test_web/test_two.loud.yaml"]

    (repository.folder / "test_gone.py").unlink()
    repository.edit("test_web.py", '"loud")', '"noisy")')
    for narrowing in ["-k", "two"], ["test_web.py::test_two"], ["--deselect=test_web.py::test_one"]:
        assert run_pytest("--harness-update", *narrowing).status == 0
        assert set(stored(repository)) > set(everything)
    run = run_pytest()
    assert (run.status, run.text.count("no test uses this snapshot")) == (1, 3)
    run_pytest("--harness-update")
    assert stored(repository) == ["test_web/test_one.yaml", "test_web/test_two.noisy.yaml"]

    repository.write("web/values.yaml", "level: changed")
    run = run_pytest()
    assert set(run.verdicts.values()) == {"failed"} and "changed" in run.text


def test_a_test_that_fails_early_keeps_its_snapshot(repository, run_pytest):
    repository.write("test_web.py", HAND_WRITTEN)
    run_pytest("--harness-update")
    repository.edit("test_web.py", 'render("web")', 'render("nowhere")')
    assert run_pytest("--harness-update").status == 1
    assert len(stored(repository)) == 2


def test_too_little_coverage_fails_the_run(repository, run_pytest):
    repository.update()
    run = run_pytest("-k", "quiet", "--harness-min-coverage=100")
    assert (run.status, run.verdicts) == (1, {"web[quiet-1.30]": "passed"})
    assert "below the minimum of 100%" in run.text


def test_workers_with_their_own_checkout_and_cache(repository, run_pytest, tmp_path):
    repository.write("test_web.py", HAND_WRITTEN)
    workers = []
    for name in "a", "b":
        checkout = shutil.copytree(repository.folder, tmp_path / name / "checkout")
        workers.append(f"--tx=popen//chdir={checkout}//env:HELM_HARNESS_CACHE={tmp_path / name / 'cache'}")
    flags = "--harness-update", "--harness-min-coverage=100", "--harness-report=json=out.json"
    # loadgroup deals the first tests out in turn: each worker gets one case, and one of the two branches.
    run = run_pytest("--dist=loadgroup", "-v", *workers, *flags)
    assert run.status == 0, run.text
    cases = [line for line in run.text.splitlines() if "PASSED harness.yaml::" in line]
    assert sorted(line[:5] for line in cases) == ["[gw0]", "[gw1]"]
    for name in "a", "b":
        assert any((tmp_path / name / "cache").iterdir())
        assert not list((tmp_path / name).rglob("*snapshots*"))
    assert json.loads((repository.folder / "out.json").read_text())["summary"]["cases"] == 2
    assert len(stored(repository)) == 2
    written = repository.snapshots()
    shutil.rmtree(repository.folder / "snapshots")
    repository.update()
    assert written == repository.snapshots()
