"""What run_case and the report say about cases that can't be checked as usual."""

import json

import pytest

from harness.cli.main import main
from harness.engine.rules import RuleSet
from harness.rules.registry import DEBUG_VARIABLE, builtin_checks
from harness.rules.rule import Check
from tests.support import cli

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: %s\n"
DEMANDING = {
    "values.yaml": "licence: ''",
    "templates/a.yaml": CONFIG_MAP % '{{ required "give a licence" .Values.licence }}',
}
SCHEMA = {
    "values.schema.json": '{"required": ["licence"]}',
    "templates/a.yaml": CONFIG_MAP % "{{ .Values.licence }}",
}
OPT_IN = {
    "values.yaml": "wanted: false",
    "templates/a.yaml": "{{ if .Values.wanted }}\n%s{{ end }}" % (CONFIG_MAP % "b"),
}
GIVEN = {"ci/given.yaml": "licence: abc"}


def rules_in(report):
    return [finding["rule"] for finding in report["findings"]]


@pytest.mark.parametrize("files", [DEMANDING, SCHEMA], ids=["required", "schema"])
@pytest.mark.parametrize("flags", [[], ["--case=defaults"]])
def test_refused_defaults_are_skipped_if_another_case_renders(workspace, files, flags):
    workspace.chart("c", files | GIVEN)
    for _ in "computed", "cached":
        report = workspace.report("check", "--kube-version=1.34", *flags)
        assert report["findings"] == []
        assert [(each["id"], each["reason"]) for each in report["skipped"]] == [
            ("c[defaults-1.34]", "the chart needs values, as ci/given gives them")
        ]
    assert workspace.run("update", "--snapshots=stored")[0] == workspace.run("render")[0] == 0


@pytest.mark.parametrize(
    ("more", "rule"),
    [
        ({}, "render/values-refused"),
        ({"ci/other.yaml": "licence: ''"}, "render/values-refused"),
        (
            GIVEN | {"templates/a.yaml": CONFIG_MAP % "{{ .Values.licence | default .Values.no.such }}"},
            "render/template-error",
        ),
    ],
    ids=["no other case", "no case renders", "a crash is no demand"],
)
def test_other_failures_of_the_defaults_stay_errors(workspace, more, rule):
    workspace.chart("c", DEMANDING | more)
    report = workspace.report("check")
    assert (set(rules_in(report)), report["skipped"]) == ({rule}, [])


def test_a_config_has_to_ask_for_the_skip_and_an_ignored_ci_file_still_counts(workspace):
    workspace.chart("c", DEMANDING | GIVEN | {".helmignore": "ci/"})
    workspace.write("harness.yaml", "discover: [.]")
    assert rules_in(workspace.report("check")) == ["render/values-refused"]
    workspace.write("harness.yaml", "skip-refused-defaults: true")
    assert rules_in(workspace.report("check", "--case=defaults")) == []
    workspace.write("c/ci/given.yaml", "licence: ''")
    assert rules_in(workspace.report("check", "--case=defaults")) == ["render/values-refused"]


def test_defaults_that_rendered_before_are_not_skipped(workspace):
    workspace.chart("c", DEMANDING | GIVEN | {"values.yaml": "licence: free"})
    workspace.update("--snapshots=stored")
    workspace.commit()
    workspace.write("c/values.yaml", "licence: ''")
    assert rules_in(workspace.report("check", "--snapshots=stored")) == ["render/values-refused"]
    assert rules_in(workspace.report("diff", "--base=HEAD")) == ["render/values-refused"]


@pytest.mark.parametrize(
    ("more", "rules"), [({"ci/on.yaml": "wanted: true"}, []), ({}, ["render/empty"])], ids=["opt-in", "never"]
)
def test_empty_defaults_are_fine_if_another_case_renders_something(workspace, more, rules):
    workspace.chart("c", OPT_IN | more)
    assert rules_in(workspace.report("check")) == rules


def test_a_chart_that_runs_no_case_is_named(workspace):
    for name in "narrow", "wide", "left":
        workspace.chart(name, {"templates/a.yaml": CONFIG_MAP % "b"})
    charts = "{narrow: {kube-versions: [1.30]}, wide: {cases: {own: {}}}}"
    workspace.write("harness.yaml", f"discover: [.]\nskip: [left]\ncharts: {charts}")
    report = workspace.report("check", "--kube-version=1.34")
    assert [each["id"] for each in report["skipped"]] == ["narrow"]
    assert report["notes"] == ["Not checked, as `skip` in harness.yaml says: left"]
    assert workspace.report("check", "narrow", "wide", "--case=own")["notes"] == [
        "Not checked, as --case matches none of their cases: narrow"
    ]


def test_diff_reports_a_case_that_renders_on_neither_side(workspace):
    workspace.chart("c", DEMANDING)
    workspace.commit()
    workspace.edit("c/templates/a.yaml", "name: a", "name: b")
    status, text = workspace.run("diff", "--base=HEAD")
    assert status == 1
    assert "give a licence" in text and "1 of 1 case can't be rendered." in text
    assert "output changes" not in text and "the same" not in text
    workspace.write("c/ci/given.yaml", "licence: abc")
    status, text = workspace.run("diff", "--base=HEAD")
    assert status == 0 and "is skipped: the chart needs values" in text


@pytest.mark.parametrize("command", [["check"], ["diff", "--base=HEAD"], ["validate", "c/templates/a.yaml"]])
def test_a_crashed_check_exits_2_whatever_is_silenced(workspace, monkeypatch, capsys, command):
    crashing = Check(builtin_checks()[0].rules, lambda release: [1 // 0 for _ in release.manifests])
    monkeypatch.setattr(RuleSet, "python_checks", (crashing,))
    monkeypatch.delenv(DEBUG_VARIABLE)
    annotated = "{name: a, annotations: {helm-harness/ignore: '*: all'}}"
    workspace.chart("c", {"templates/a.yaml": (CONFIG_MAP % "b").replace("{name: a}", annotated)})
    workspace.write("harness.yaml", "severity: {lint/*: off}\nignore: [{rule: '*', reason: all}]")
    workspace.commit()
    workspace.edit("c/templates/a.yaml", "a: b", "a: c")
    assert main([*command, "--jobs=1", "--format=json"]) == 2
    [finding] = json.loads(capsys.readouterr().out)["findings"]
    assert (finding["rule"], finding["object"]["name"]) == ("lint/check-crashed", "a")


def test_verbose_logs_commands_cache_hits_and_times_but_no_secret(workspace, monkeypatch):
    monkeypatch.setenv("HELM_HARNESS_CACHE", str(workspace.folder.parent / "cache"))
    workspace.chart("web")
    arguments = "check", "--set=password=an0ther-s3cret", "--kube-version=1.34"
    first, second = (cli(*arguments, "--verbose", cwd=workspace.folder).stderr for _ in range(2))
    assert " template " in first and "web[values-1.34]: running the rules took" in first
    assert " template " not in second and "web[values-1.34]: cached, since" in second
    assert "s3cret" not in first + second
    assert cli(*arguments, cwd=workspace.folder).stderr == ""
