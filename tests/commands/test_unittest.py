import json
import logging
import sys
from xml.etree import ElementTree

import pytest

from harness.cli.main import main
from harness.plan.config import load_config
from tests.workspace import WEB

SUITE = """\
suite: web
templates: [deployment.yaml]
tests:
  - it: scales
    set: {replicas: 3}
    asserts:
      - equal: {path: spec.replicas, value: 3}
  - it: selects
    asserts:
      - equal:
          path: spec.selector
          value: {matchLabels: {app: web}}
  - it: waits
    skip: {reason: later}
    asserts: [{isKind: {of: Job}}]
"""
FILE = "web/tests/web_test.yaml"


@pytest.fixture
def repository(workspace):
    workspace.chart("web", WEB | {"tests/web_test.yaml": SUITE})
    return workspace


def counts(report):
    return [report["summary"][key] for key in ("tests", "passed", "failed", "skipped")]


def one_test(text, head="templates: [deployment.yaml]"):
    return f"{head}\ntests:\n  - {{it: one, {text}}}\n"


def test_results_are_cached_until_an_input_changes(repository, caplog):
    assert counts(repository.report("unittest", "web")) == [3, 2, 0, 1]
    caplog.set_level(logging.INFO)
    repository.write("web/README.md", "Nothing reads this.")
    assert counts(repository.report("unittest")) == [3, 2, 0, 1]
    assert not any(" template " in message for message in caplog.messages)
    repository.edit("web/values.yaml", "replicas: 1", "replicas: [")
    assert counts(repository.report("unittest")) == [3, 0, 2, 1]


def test_a_failure_shows_a_diff_and_both_lines(repository):
    repository.edit("web/templates/deployment.yaml", "matchLabels: {app: web}", "matchLabels: {app: www}")
    status, text = repository.run("unittest", "web", "-o", "out/r.xml", "-t", "JUnit")
    assert status == 1 and "error unittest/assertion-failed:" in text
    assert f"at {FILE}:10  Deployment/web spec.selector.matchLabels.app\n" in text
    assert "    @@ matchLabels.app\n    - web\n    + www\n" in text
    assert "written by web/templates/deployment.yaml:9: matchLabels: {app: www}\n" in text
    suite = ElementTree.parse("out/r.xml").find("testsuite")
    assert [suite.get(key) for key in ("name", "tests", "failures", "skipped")] == ["web", "3", "1", "1"]
    for name, path in {
        "xunit": "test[@result='Fail']",
        "nunit": "test-case/failure/..",
        "sonar": "failure/..",
    }.items():
        repository.run("unittest", "web", "-o", "r.xml", "-t", name)
        assert [each.get("name") for each in ElementTree.parse("r.xml").iterfind(f".//{path}")] == ["selects"]
    assert counts(repository.report("unittest", "--failfast")) == [2, 1, 1, 0]


def test_a_broken_suite_fails_and_the_others_run(repository):
    repository.write("web/tests/a_test.yaml", "tests:\n  - asserts: [{equals: {}}]\n")
    repository.write("web/tests/b_test.yaml", "# tests: []\n")
    report = repository.report("unittest")
    assert counts(report) == [5, 2, 1, 2]
    assert [(f["rule"], f["file"], f["line"]) for f in report["findings"]] == [
        ("unittest/invalid-suite", "web/tests/a_test.yaml", 2)
    ]


def test_a_chart_without_suites_is_named(repository):
    assert repository.report("unittest", "-f", "none/*.yaml")["notes"] == [
        "No suite ran in web, from none/*.yaml."
    ]


def test_snapshots_are_added_compared_and_updated(repository):
    stored = repository.folder / "web/tests/__snapshot__/web_test.yaml.snap"
    repository.write(
        FILE,
        one_test("asserts: [{matchSnapshot: {path: spec.replicas}}]")
        + "  - {it: two, skip: {reason: x}, asserts: [{matchSnapshot: {}}]}\n",
    )
    repository.write("web/tests/__snapshot__/web_test.yaml.snap", "gone: {1: a}\ntwo: {1: b}\n")
    assert repository.run("unittest")[0] == 0
    assert stored.read_text() == "gone:\n  1: a\none:\n  1: |\n    1\ntwo:\n  1: b\n"
    repository.write("more.yaml", "replicas: 2\n")
    status, text = repository.run("unittest", "-v", "more.yaml")
    assert status == 1 and "expected spec.replicas to match snapshot 1" in text
    assert repository.run("unittest", "-u", "-v", "more.yaml")[0] == 0
    assert stored.read_text() == "one:\n  1: |\n    2\ntwo:\n  1: b\n"


def test_a_post_renderer_runs_only_if_allowed(repository):
    script = "import sys; open('ran', 'w'); print(sys.stdin.read().replace('replicas: 1', 'replicas: 7'))"
    command = json.dumps({"cmd": sys.executable, "args": ["-Sc", script]})
    repository.write(
        FILE, one_test(f"postRenderer: {command}, asserts: [{{equal: {{path: spec.replicas, value: 7}}}}]")
    )
    status, text = repository.run("unittest")
    assert status == 1 and "needs --allow-post-renderer" in text and not (repository.folder / "ran").exists()
    assert repository.run("unittest", "--allow-post-renderer")[0] == 0


def test_not_greater_or_equal_only_warns(repository):
    repository.write(
        FILE,
        one_test(
            "asserts: [{notGreaterOrEqual: {path: spec.replicas, value: 1}}, {notGreaterOrEqual: {path: spec.replicas, value: 2}}]"
        ),
    )
    assert [(f["rule"], f["severity"]) for f in repository.report("unittest")["findings"]] == [
        ("unittest/cannot-fail", "warning")
    ]


def test_validate_applies_the_rules_and_accepts_the_default_names(repository):
    repository.edit(
        "web/templates/deployment.yaml",
        "  name: web\n  labels",
        "  name: {{ .Release.Name }}\n  namespace: {{ .Release.Namespace }}\n  labels",
    )
    repository.write(FILE, one_test("set: {replicas: -1}, asserts: [{isKind: {of: Deployment}}]"))
    assert repository.report("unittest")["findings"] == []
    [found] = repository.report("unittest", "--validate")["findings"]
    assert (found["rule"][:4], found["file"], found["line"]) == ("api/", "web/templates/deployment.yaml", 8)


def test_coverage_merges_suites_and_cases(repository):
    arms = "".join(f"{{{{ if eq .Values.replicas {n}.0 }}}}# {n}{{{{ end }}}}\n" for n in (1, 3, 5))
    repository.write("web/templates/arms.yaml", arms)
    repository.write(
        FILE, one_test("set: {replicas: 3}, asserts: [{hasDocuments: {count: 0}}]", "templates: [arms.yaml]")
    )
    assert "of branches (3 of 6)" in repository.run("unittest", "--coverage")[1]
    repository.write("harness.yaml", "discover: [web]\n")
    status, text = repository.run("unittest", "--min-coverage", "90")
    assert status == 1 and "of branches (5 of 6)" in text and "web/templates/arms.yaml:3" in text


def test_suites_of_subcharts_templated_suites_and_crds(repository):
    suite = one_test("set: {a: 2}, asserts: [{equal: {path: a, value: 2}}]", "templates: [a.yaml]")
    repository.chart(
        "web/charts/db",
        {
            "Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n",
            "templates/a.yaml": "a: {{ .Values.a }}",
            "tests/a_test.yaml": suite,
        },
    )
    templated = one_test(
        "asserts: [{isKind: {of: {{ .Values.kind }} }}]",
        "suite: crds\nincludeCrds: true\ntemplates: [crds/a.yaml]",
    )
    repository.chart(
        "web/made",
        {
            "Chart.yaml": "apiVersion: v2\nname: made\nversion: 1.0.0\n",
            "values.yaml": "kind: A",
            "templates/a.yaml": templated,
        },
    )
    repository.write("web/crds/a.yaml", "kind: A\n")
    assert counts(repository.report("unittest", "web", "--chart-tests-path", "made")) == [5, 4, 0, 1]
    assert counts(repository.report("unittest", "--with-subchart=false", "web")) == [3, 2, 0, 1]


def test_suites_run_without_a_dependency_that_cannot_be_had(repository):
    repository.edit(
        "web/Chart.yaml",
        "name: web",
        "name: web\ndependencies: [{name: db, version: 1.0.0, repository: 'file://../db'}]",
    )
    report = repository.report("unittest", "--offline")
    assert counts(report) == [3, 2, 0, 1] and "The suites ran without it." in report["notes"][0]


@pytest.mark.parametrize(
    ("file", "text"), [("values.yaml", "a: ["), ("values.schema.json", '{"$ref": "absent.json"}')]
)
def test_a_chart_that_helm_cannot_load_is_no_failed_template(repository, file, text):
    repository.write(FILE, one_test("asserts: [{failedTemplate: {}}]"))
    repository.write(f"web/{file}", text)
    assert [found["rule"] for found in repository.report("unittest")["findings"]] == ["unittest/not-rendered"]


def test_check_runs_the_suites_once_the_config_turns_them_on(repository):
    repository.edit(FILE, "value: 3", "value: 4")
    repository.write("harness.yaml", "discover: [web]\n")
    assert "tests" not in repository.report("check")["summary"]
    repository.write("harness.yaml", "unittest: true\n")
    assert counts(repository.report("check")) == [3, 1, 1, 1]
    assert "tests" not in repository.report("check", "--case", "defaults")["summary"]
    junit = ElementTree.fromstring(repository.run("check", "--format", "junit")[1])
    assert [each.get("name") for each in junit.iterfind(".//failure/..")] == ["scales"]
    repository.write("harness.yaml", "unittest: {}\nignore: [{rule: unittest/*, reason: later}]\n")
    report = repository.report("check")
    assert counts(report) == [3, 2, 0, 1] and "lint/stale-ignore" not in [
        f["rule"] for f in report["findings"]
    ]


def test_check_writes_no_snapshot_and_says_that_one_is_missing(repository):
    repository.write(FILE, one_test("asserts: [{matchSnapshot: {}}]"))
    repository.write("harness.yaml", "unittest: true\n")
    assert [found["rule"] for found in repository.findings(family="unittest/")] == ["unittest/no-snapshot"]
    assert not (repository.folder / "web/tests/__snapshot__").exists()


def test_changed_since_and_shards_select_suites(repository):
    repository.chart("api", WEB | {"tests/a_test.yaml": "values: [../../shared.yaml]\n" + SUITE})
    repository.write("shared.yaml", "a: 1\n")
    repository.commit()
    repository.write("shared.yaml", "a: 2\n")

    def suites(*flags):
        return {test["suite"] for test in repository.report("unittest", *flags)["tests"]}

    assert suites("--changed-since", "HEAD") == {"api/tests/a_test.yaml"}
    assert sorted([*suites("--shard", "1/2"), *suites("--shard", "2/2")]) == ["api/tests/a_test.yaml", FILE]


@pytest.mark.parametrize(
    ("file", "setting"),
    [
        ("tests/a_test.yaml", True),
        ("unittests/a.yaml", {"files": ["unittests/*.yaml"]}),
        ("other/a.yaml", None),
    ],
)
def test_init_turns_the_suites_on(workspace, file, setting):
    workspace.chart("web", WEB | {file: SUITE, "tests/values.yaml": "a: 1\n"})
    assert main(["init"]) == 0
    assert load_config(workspace.folder / "harness.yaml").document.data.get("unittest") == setting


def test_validate_demands_an_api_only_of_a_version_that_the_test_names(repository):
    budget = (
        "apiVersion: policy/{}\nkind: PodDisruptionBudget\nmetadata: {{name: a}}\nspec: {{minAvailable: 1}}\n"
    )
    repository.write("web/templates/budget.yaml", "---\n".join(map(budget.format, ("v1", "v1beta1"))))
    for head, expected in (("", []), ("capabilities: {minorVersion: 20}", ["policy/v1"])):
        repository.write(
            FILE, one_test("asserts: [{exists: {path: kind}}]", f"templates: [budget.yaml]\n{head}")
        )
        errors = [
            each
            for each in repository.report("unittest", "--validate")["findings"]
            if each["severity"] == "error"
        ]
        assert [each["object"]["apiVersion"] for each in errors] == expected
    assert errors[0]["reproduce"] == "helm-harness unittest web --file tests/web_test.yaml --validate"
