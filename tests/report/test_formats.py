import json
import re
from xml.etree import ElementTree

import pytest

from harness.model import Finding, KubeVersion, ObjectRef, Severity, ValueOrigin
from harness.model.results import CaseResult, Report, SkippedCase
from harness.report.formats import github, gitlab, junit, sarif, text
from harness.report.formats import json as json_format
from harness.report.grouping import describe_cases, merge_findings
from harness.report.terminal import without_colour
from tests.support import write_chart

HOSTILE = "a\x1b[2J\r\n::error::x\x00 ##[group] <b>&]]> %0A {0} [a](b)"


def case(minor, orm, *findings):
    return CaseResult(
        f"web[orm={orm}-1.{minor}]", "web", KubeVersion(minor), f"orm={orm}", (("orm", orm),), findings, 3
    )


def finding(message="too big", **fields):
    place = {"path": ("spec", "replicas"), "file": "web/a, b.yaml", "line": 7, "chart": "web", **fields}
    return Finding(
        "api/x",
        Severity.ERROR,
        message,
        "shrink it",
        ObjectRef("apps/v1", "Deployment", "default", "web"),
        **place,
    )


def report(*cases):
    return Report(cases, merge_findings(cases), (SkippedCase("web[old-1.19]", "web", "too old"),))


@pytest.mark.parametrize(
    ("hit", "words"),
    [
        (lambda minor, orm: True, "in all 6 cases"),
        (lambda minor, orm: minor >= 26, "on 1.26 and newer (4 cases)"),
        (lambda minor, orm: orm == "on", "when orm=on (3 cases)"),
        (lambda minor, orm: orm == "on" and minor <= 26, "when orm=on, on 1.26 and older (2 cases)"),
        (
            lambda minor, orm: (minor, orm) in [(25, "on"), (26, "off")],
            "in web[orm=on-1.25], web[orm=off-1.26]",
        ),
    ],
)
def test_one_fault_is_shown_once_with_what_its_cases_share(hit, words):
    cases = [
        case(minor, orm, *[finding(f"not served in 1.{minor}")] * hit(minor, orm))
        for minor in (25, 26, 27)
        for orm in ("on", "off")
    ]
    [merged] = merge_findings(cases)
    assert describe_cases(merged.cases, cases) == words


@pytest.mark.parametrize(("hit", "words"), [("ab", "in a, b (4 cases)"), ("abcd", "in all but e (8 cases)")])
def test_whole_variants_are_named_without_their_versions(hit, words):
    cases = [
        CaseResult(f"web[{name}-1.{minor}]", "web", KubeVersion(minor), name, (("case", name),))
        for name in "abcde"
        for minor in (30, 34)
    ]
    assert describe_cases([case.id for case in cases if case.variant in hit], cases) == words


def test_two_faults_of_one_case_stay_two():
    assert len(merge_findings([case(30, "on", finding(path=("args", 0)), finding(path=("args", 1)))])) == 2


def test_json_has_the_fixed_fields():
    document = json.loads(json_format.write(report(case(34, "on", finding()), case(34, "off"))))
    assert document["version"] == 1
    assert (
        document["summary"].items()
        >= {"cases": 2, "objects": 6, "unchecked": 0, "errors": 1, "warnings": 0}.items()
    )
    assert (
        document["findings"][0].items()
        >= {
            "rule": "api/x",
            "severity": "error",
            "message": "too big",
            "hint": "shrink it",
            "chart": "web",
            "cases": ["web[orm=on-1.34]"],
            "object": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "default", "name": "web"},
            "path": "spec.replicas",
            "file": "web/a, b.yaml",
            "line": 7,
            "values": None,
        }.items()
    )
    assert [each["status"] for each in document["cases"]] == ["failed", "passed"]


def test_a_chart_s_text_can_t_command_a_terminal_or_a_runner():
    printed = without_colour(
        text.write(report(case(34, "on", finding(HOSTILE, source_line=HOSTILE, details=HOSTILE))))
    )
    assert not re.search(r"[\x00\x1b\r]|^\s*::|##\[", printed, re.MULTILINE)
    assert "<b>&]]>" in printed


def test_junit_counts_and_stays_xml():
    root = ElementTree.fromstring(junit.write(report(case(34, "on", finding(HOSTILE)), case(34, "off"))))
    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert "<b>&]]>" in root.find(".//failure").text


def test_github_annotations_are_one_line_each(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "charts").mkdir()
    monkeypatch.chdir(tmp_path / "charts")
    command, _ = github.write(report(case(34, "on", finding(HOSTILE)))).splitlines()
    assert command.startswith("::error file=charts/web/a%2C b.yaml,line=7,title=api/x::a\\x1b[2J\\r%0A")
    assert "%250A" in command


def test_gitlab_tells_findings_apart_and_knows_one_that_moved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = json.loads(gitlab.write(report(case(34, "on", finding(), finding(line=9)))))
    [moved] = json.loads(gitlab.write(report(case(34, "on", finding(line=8)))))
    assert moved["fingerprint"] == first["fingerprint"] != second["fingerprint"]
    assert (first["check_name"], first["severity"]) == ("api/x", "major")
    assert first["location"] == {"path": "web/a, b.yaml", "lines": {"begin": 7}}
    assert first["description"].startswith("too big\n")


def test_sarif_places_results_and_escapes_its_markup(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [run] = json.loads(sarif.write(report(case(34, "on", finding(HOSTILE)))))["runs"]
    [result] = run["results"]
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "web/a%2C%20b.yaml"}, "region": {"startLine": 7}}}
    ]
    assert "{{0}} [a\\](b)" in result["message"]["text"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "api/x"


def test_a_host_is_shown_the_value_and_only_files_that_exist(tmp_path, monkeypatch):
    monkeypatch.chdir(write_chart(tmp_path / "web", {"values.yaml": "", "charts/db-1.tgz": ""}).parent)
    origin = ValueOrigin("db.size", "web/values.yaml", 4)
    packed = report(case(34, "on", finding(file="web/charts/db-1.tgz/templates/a.yaml", value_origin=origin)))
    command = github.write(packed)
    assert command.startswith(
        "::error file=web/Chart.yaml,title=api/x::too big%0Aweb/charts/db-1.tgz/templates/a.yaml:7"
    )
    assert "%0AValue: db.size (web/values.yaml:4)%0A" in command
    [result] = json.loads(sarif.write(packed))["runs"][0]["results"]
    places = [each["physicalLocation"] for each in (*result["locations"], *result["relatedLocations"])]
    assert places == [
        {"artifactLocation": {"uri": "web/Chart.yaml"}},
        {"artifactLocation": {"uri": "web/values.yaml"}, "region": {"startLine": 4}},
    ]
