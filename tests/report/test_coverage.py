import json
import re
import shutil
import tarfile
from xml.etree import ElementTree

import pytest

from tests.support import cli, write_chart

TEMPLATE = """
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: a}
    data:
      {{- if .Values.tls }}
      tls: "on"
      {{- end }}
      {{- if eq .Values.mode "<ha>" }}
      mode: ha
      {{- with .Values.peers }}
      peers: {{ . }}
      {{- end }}
      {{- else }}
      mode: single
      {{- end }}
    """


@pytest.fixture
def check(tmp_path, helm4):
    values = {"values.yaml": "{tls: false, mode: single, peers: ''}", "ci/tls-values.yaml": "tls: true"}
    write_chart(tmp_path / "web", {"templates/a.yaml": TEMPLATE, **values})
    env = {"HELM": str(helm4)}
    return lambda *flags: cli("check", "--no-cache", "web", *flags, cwd=tmp_path, env=env)


def test_the_cases_are_merged_in_every_format(check, tmp_path):
    done = check("--format=cobertura", "-o", "c.xml", "--format=json", "-o", "c.json", "--jobs=2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (
        "Template coverage: 50% of branches (3 of 6), 75% of lines (9 of 12)\n"
        '  web/templates/a.yaml:8 `if eq .Values.mode "<ha>"` never ran; needs mode = "<ha>"\n'
        "  and 2 more"
    ) in done.stdout
    coverage = json.loads((tmp_path / "c.json").read_text())["coverage"]
    assert coverage["branches"] == {"reached": 3, "total": 6}
    assert [(missed["line"], missed["taken"], missed["needs"]) for missed in coverage["missed"]] == [
        (8, True, ['mode = "<ha>"']),
        (10, True, ['mode = "<ha>"', "peers"]),
        (10, False, ['mode = "<ha>"', "not peers"]),
    ]
    root = ElementTree.parse(tmp_path / "c.xml").getroot()
    assert (root.get("line-rate"), root.get("branch-rate")) == ("0.75", "0.5")
    lines = root.findall(
        "packages/package[@name='web']/classes/class[@filename='web/templates/a.yaml']/lines/line"
    )
    assert [line.get("number") for line in lines if line.get("hits") == "0"] == ["9", "10", "11"]
    assert {
        line.get("number"): line.get("condition-coverage") for line in lines if line.get("branch") == "true"
    } == {
        "5": "100% (2/2)",
        "8": "0% (0/1)",
        "10": "0% (0/2)",
        "13": "100% (1/1)",
    }


def test_the_page_ranks_the_charts_and_marks_what_was_missed_in_the_text(check, tmp_path):
    write_chart(tmp_path / "api", {"templates/a.yaml": "{{ range list 1 }}{{ end }}"})
    page = check("api", "--coverage", "--format=html").stdout
    assert re.findall(r'<span class="tag">([\d.]+%)', page) == ["50%", "100%"]
    assert re.findall(r'data-line="(\d+)"><mark>(.*)</mark>', page) == [
        ("9", "  mode: ha"),
        ("10", "  {{- with .Values.peers }}"),
        ("11", "  peers: {{ . }}"),
    ]
    notes = re.findall(r'<div class="missed">(.*?)</div>', page, re.DOTALL)
    assert [" ".join(re.sub("</?code>", "", note).split()) for note in notes] == [
        "This if never ran; needs mode = &#34;&lt;ha&gt;&#34;",
        "This with never ran; needs peers",
    ]
    assert "<ha>" not in page


def test_the_threshold_fails_the_run(check):
    assert check("--min-coverage=50").returncode == 0
    done = check("--min-coverage=50.1")
    assert done.returncode == 1
    assert "50% of the template branches were reached, below the minimum of 50.1%." in done.stdout


def test_the_config_s_threshold_holds_for_a_whole_run_with_no_flag(check, tmp_path):
    (tmp_path / "harness.yaml").write_text("min-coverage: 51")
    assert "below the minimum of 51%" in check().stdout
    assert [check(*flags).returncode for flags in ([], ["--shard=1/2"], ["--min-coverage=50"])] == [1, 0, 0]


def test_a_guard_that_always_holds_is_not_named(check, tmp_path):
    guard = "{{ if contains (default .Chart.Name .Values.name) .Release.Name }}# same{{ end }}"
    (tmp_path / "web/templates/a.yaml").write_text(guard)
    (missed,) = json.loads(check("--coverage", "--format=json").stdout)["coverage"]["missed"]
    assert missed["needs"] == []


def test_a_threshold_must_be_a_percentage(check):
    done = check("--min-coverage=nan")
    assert done.returncode == 2
    assert "'nan' is not a percentage from 0 to 100" in done.stderr


def test_a_packaged_dependency_does_not_count(check, tmp_path):
    dependency = write_chart(tmp_path / "db", {"templates/a.yaml": "{{ if false }}{{ end }}"})
    (tmp_path / "web/charts").mkdir()
    with tarfile.open(tmp_path / "web/charts/db-1.0.0.tgz", "w:gz") as archive:
        archive.add(dependency, "db")
    shutil.rmtree(dependency)
    assert "(3 of 6)" in check("--coverage").stdout
