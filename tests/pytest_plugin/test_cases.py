"""The tests that pytest collects from harness.yaml."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.charts import settings_chart

CONFIG = """
    kube-versions: [1.30]
    discover: [.]
    charts:
      web:
        matrix:
          level:
            word: {set: {level: debug}}
            number: {set: {level: 3}}
"""
VERDICTS = {
    "db[defaults-1.30]": "passed",
    "web[level=word-1.30]": "passed",
    "web[level=number-1.30]": "failed",
}


@pytest.fixture
def repository(workspace):
    settings_chart(workspace.folder / "web")
    settings_chart(workspace.folder / "db")
    workspace.write("harness.yaml", CONFIG)
    return workspace


def test_one_test_a_case_with_the_verdict_of_check_and_no_traceback(repository, run_pytest):
    run = run_pytest("--junitxml=junit.xml")
    assert (run.status, run.verdicts) == (1, VERDICTS)
    assert [finding["cases"] for finding in repository.report("check")["findings"]] == [
        ["web[level=number-1.30]"]
    ]
    assert "at web/templates/settings.yaml:6" in run.text
    assert "6 | level: {{ .Values.level }}" in run.text
    assert "again: helm-harness check web --case level=number" in run.text
    assert ".py" not in run.text
    tests = ElementTree.parse("junit.xml").findall(".//testcase")
    failures = {test.get("name"): test.findtext("failure") for test in tests}
    assert failures.keys() == VERDICTS.keys()
    assert [text.split()[0] for text in failures.values() if text] == ["error"]


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["-k", "db"], ["db[defaults-1.30]"]),
        (["-k", "level:word"], ["web[level=word-1.30]"]),
        (["-k", "1.30 and not level"], ["db[defaults-1.30]"]),
        (["harness.yaml::web[level=word-1.30]"], ["web[level=word-1.30]"]),
        (["-m", "not helm_harness"], []),
        (["-k", "db", "--harness-kube-version=1.28,1.29"], ["db[defaults-1.28]", "db[defaults-1.29]"]),
    ],
)
def test_selecting(repository, run_pytest, arguments, names):
    assert list(run_pytest(*arguments).verdicts) == names


def test_last_failed(repository, run_pytest):
    run_pytest()
    assert run_pytest("--lf").verdicts == {"web[level=number-1.30]": "failed"}


def test_testpaths_do_not_hide_the_cases(repository, run_pytest):
    repository.write("pytest.ini", "[pytest]\ntestpaths = tests")
    repository.write("tests/test_other.py", "def test_other(): pass")
    assert run_pytest().verdicts == VERDICTS | {"test_other": "passed"}
    assert run_pytest("tests").verdicts == {"test_other": "passed"}


def test_shards_run_each_case_once_and_an_empty_one_passes(repository, run_pytest):
    runs = [run_pytest(f"--harness-shard={index}/4") for index in (1, 2, 3, 4)]
    assert sorted(name for run in runs for name in run.verdicts) == sorted(VERDICTS)
    assert [run.status for run in runs if not run.verdicts] == [0]


def test_only_what_changed_and_a_report_even_if_nothing_did(repository, run_pytest):
    repository.commit()
    run = run_pytest("--harness-changed-since=HEAD", "--harness-report=sarif=out.sarif")
    assert (run.status, run.verdicts) == (0, {})
    assert json.loads((repository.folder / "out.sarif").read_text())["runs"][0]["results"] == []
    repository.write("db/values.yaml", "level: warn")
    assert run_pytest("--harness-changed-since=HEAD").verdicts == {"db[defaults-1.30]": "passed"}


def test_what_does_not_run_is_named(repository, run_pytest):
    old = "{apiVersion: v2, name: old, version: 1.0.0, kubeVersion: <1.20}"
    settings_chart(repository.folder / "old", {"Chart.yaml": old})
    repository.write("harness.yaml", "kube-versions: [1.30]\nskip: [web]")
    run = run_pytest("-rs")
    assert run.verdicts == {"db[defaults-1.30]": "passed", "old[defaults-1.30]": "skipped"}
    assert "the chart's kubeVersion is <1.20" in run.text
    assert "Not checked, as `skip` in harness.yaml says: web" in run.text


def test_a_sibling_that_stands_in_is_announced_although_the_test_passes(repository, run_pytest):
    needs = "dependencies: [{name: db, version: '*', repository: 'https://charts.example.invalid'}]"
    repository.write("top/Chart.yaml", f"apiVersion: v2\nname: top\nversion: 1.0.0\n{needs}")
    run = run_pytest("-k", "top", "--harness-offline")
    assert run.status == 0
    assert "helm-harness: using db as db *" in run.text


def test_warnings_are_listed_briefly_and_fail_on_request(repository, run_pytest):
    repository.write("db/values.yaml", "level: info\nlevel: debug")
    run = run_pytest("-k", "db")
    assert run.status == 0
    assert "db/values.yaml:2: warning lint/duplicate-key: " in run.text and "fix:" not in run.text
    assert "fix:" in run_pytest("-k", "db", "-v").text
    assert run_pytest("-k", "db", "--harness-fail-on=warning").verdicts == {"db[defaults-1.30]": "failed"}


def test_two_configs_make_one_report(workspace, run_pytest):
    for folder in "a", "b":
        settings_chart(workspace.folder / folder / "web", {"values.yaml": "level: 3"})
        workspace.write(f"{folder}/harness.yaml", "{}")
    run = run_pytest("--harness-report=json=out.json")
    report = json.loads((workspace.folder / "out.json").read_text())
    assert [finding["chart"] for finding in report["findings"]] == ["a/web", "b/web"]
    assert "check a/web --config a/harness.yaml" in run.text


def test_a_bad_config_is_one_message(repository, run_pytest):
    repository.write("harness.yaml", "# mine\nkube-version: [1.30]")
    run = run_pytest()
    assert run.status == pytest.ExitCode.INTERRUPTED
    assert "harness.yaml:2: unknown key" in run.text and ".py" not in run.text


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--harness-shard=4/3", "is not a shard"),
        ("--harness-kube-version=2", "is not a Kubernetes version"),
        ("--harness-report=pdf=a", "FORMAT is one of"),
        ("--harness-report=sarif", "write FORMAT=FILE"),
        ("--harness-min-coverage=nan", "is not a percentage"),
    ],
)
def test_a_bad_option_is_refused_before_any_test(repository, run_pytest, flag, message):
    run = run_pytest(flag)
    assert (run.status, run.verdicts) == (pytest.ExitCode.USAGE_ERROR, {})
    assert message in run.text


def test_elsewhere_it_collects_nothing_and_loads_none_of_the_product(workspace):
    settings_chart(workspace.folder / "web")
    workspace.write("test_other.py", "def test_other(): pass")
    script = "import pytest, sys; pytest.main(['-q']); print(*sorted(m for m in sys.modules if m.startswith('harness')))"
    *said, loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert said[-1].startswith("1 passed in") and len(said) == 2
    assert loaded.split() == [
        "harness",
        *(f"harness.pytest_plugin{name}" for name in ("", ".options", ".relay")),
    ]
