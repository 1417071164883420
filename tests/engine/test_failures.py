import pytest

from harness.engine.failures import lint_findings, render_findings
from harness.helm.actions import MARK
from harness.model import Severity
from tests.charts import settings_chart
from tests.support import json_report, write_chart

CHART = "apiVersion: v2\nname: {}\nversion: 1.0.0\n"
BROKEN = {
    "nil": {
        "templates/a.yaml": '\n\n{{ include "x" . }}',
        "templates/_h.tpl": '{{ define "x" }}\n{{ .Values.a.b }}{{ end }}',
    },
    "syntax": {"templates/a.yaml": "a: 1\n{{ nosuch }}"},
    "tpl": {"templates/a.yaml": 'a: 1\nb: {{ tpl "\\n\\n\\n\\n{{ .Values.a.b }}" . }}'},
    "required": {"templates/a.yaml": 'a: 1\nb: {{ required "set b" .Values.b }}'},
    "schema": {"values.schema.json": '{"required": ["b"]}'},
    "yaml": {"templates/a.yaml": "a: 1\n b: 2"},
    "values": {"values.yaml": "a: 1\n b: 2"},
    "metadata": {"Chart.yaml": "apiVersion: v2\nname: metadata\nversion: latest"},
    "empty": {},
}


def test_each_failure_is_one_finding_and_the_other_cases_go_on(tmp_path, each_helm):
    for name, files in BROKEN.items():
        write_chart(tmp_path / name, files)
    settings_chart(
        tmp_path / "sound", {"ci/broken.yaml": "a: 1\nb: [", "ci/shape.yaml": "level: info\nnested: []"}
    )
    report = json_report("check", cwd=tmp_path)
    found = [
        (f["chart"], f["rule"], f["file"], f["line"])
        for f in report["findings"]
        if f["rule"] != "lint/unknown-value"
    ]
    assert found == [
        ("metadata", "render/failed", "metadata/Chart.yaml", None),
        ("nil", "render/template-error", "nil/templates/_h.tpl", 2),
        ("required", "render/values-refused", "required/templates/a.yaml", 2),
        ("schema", "render/values-refused", "schema/values.schema.json", None),
        ("sound", "render/bad-values-file", "sound/ci/broken.yaml", 2),
        ("syntax", "render/template-error", "syntax/templates/a.yaml", 2),
        ("tpl", "render/template-error", "tpl/templates/a.yaml", 2),
        ("values", "render/failed", "values/values.yaml", 2),
        ("yaml", "render/invalid-yaml", "yaml/templates/a.yaml", 2),
        ("empty", "render/empty", None, None),
    ]
    assert "set b" in report["findings"][2]["message"]
    assert report["summary"]["objects"] == 2


def test_helm_lint_runs_once_a_chart_and_repeats_no_rule(tmp_path, each_helm):
    bad_name = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Bad_Name}"
    files = {
        "Chart.yaml": CHART.format("web") + "appVersion: 1.10",
        "templates/b.yaml": bad_name,
        "ci/a.yaml": "{}",
    }
    settings_chart(tmp_path / "web", files)
    name, lint = json_report("check", "--kube-version=1.33,1.34", cwd=tmp_path)["findings"]
    assert (lint["rule"], lint["file"], lint["cases"]) == (
        "lint/helm",
        "web/Chart.yaml",
        ["web[defaults-1.34]"],
    )
    assert "appVersion" in lint["message"]
    assert (name["rule"].partition("/")[0], len(name["cases"])) == ("api", 4)


def test_helm_s_warning_about_a_value_s_shape_leaves_the_value_out(tmp_path, each_helm):
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n# {{ .Values.db | toJson }}"
    write_chart(
        tmp_path / "web", {"values.yaml": "db: {auth: {password: hunter2}}", "templates/a.yaml": template}
    )
    [finding] = json_report("check", "--set", "db.auth=none", cwd=tmp_path)["findings"]
    assert finding["rule"] == "render/values-dropped"
    assert "db.auth" in finding["message"]
    assert "hunter2" not in finding["message"]


@pytest.mark.parametrize(
    ("case", "rules"),
    [
        ("{fails-with: set level, set: {level: null}}", []),
        ("{fails-with: set level}", ["render/expected-failure"]),
        ("{fails-with: another cause, set: {level: null}}", ["render/expected-failure"]),
    ],
)
def test_fails_with(tmp_path, case, rules):
    settings_chart(
        tmp_path / "web", {"templates/check.yaml": '{{ $_ := required "set level" .Values.level }}'}
    )
    (tmp_path / "harness.yaml").write_text(f"charts:\n  web:\n    cases:\n      a: {case}")
    found = json_report("check", cwd=tmp_path)["findings"]
    assert [(f["rule"], f["file"], f["line"]) for f in found] == [(rule, "harness.yaml", 4) for rule in rules]


SUBCHART = {"charts/s/Chart.yaml": CHART.format("s")}
INCLUDE = 'a: {{ include "outer" . }}'
OUTER = '{{ define "outer" }}{{ include "inner" . }}{{ end }}\n'


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (
            {
                "templates/_h.tpl": OUTER
                + '{{ define "inner" }}{{ required "same" 1 }}\n{{ required "same" .no }}{{ end }}'
            },
            ("c/templates/_h.tpl", 3),
        ),
        (
            {
                "templates/_h.tpl": OUTER
                + '{{ define "inner" }}{{ .no\n| required (printf "%s" (print "x")) }}{{ end }}'
            },
            ("c/templates/_h.tpl", 3),
        ),
        (
            SUBCHART
            | {"charts/s/templates/_h.tpl": OUTER + '{{ define "inner" }}{{ "x" | fail -}}{{ end }}'},
            ("c/charts/s/templates/_h.tpl", 2),
        ),
        (
            {
                "templates/_h.tpl": '{{ define "outer" }}{{ tpl .Values.v . }}{{ end }}',
                "values.yaml": """a: 1\nv: '{{ required "give w" .Values.w }}'""",
            },
            ("c/values.yaml", 2),
        ),
    ],
)
def test_a_refusal_is_shown_at_its_own_line(renders, files, place):
    [finding] = render_findings(renders({"templates/a.yaml": INCLUDE, **files}).render())
    assert (finding.rule, finding.file, finding.line) == ("render/values-refused", *place)
    assert MARK not in finding.message


@pytest.mark.parametrize("share", [True, False])
def test_helm_s_warnings_are_findings(renders, share):
    hook = "kind: Job\nmetadata:\n  annotations:\n    helm.sh/hook: %s"
    files = SUBCHART | {
        "requirements.yaml": "dependencies: [{name: s, version: 1.0.0, condition: s.enabled}]",
        "values.yaml": "s: {enabled: 'yes'}\nevent: Pre-instal",
        "crds/a.yaml": "kind: A",
        "templates/bad.yaml": hook % "pre-install, pre-upgarde",
        "templates/empty.yaml": hook % '""',
        "templates/good.yaml": hook % "pre-install",
        "templates/valued.yaml": hook % "{{ .Values.event }}",
    }
    found = render_findings(renders(files, share=share).render())
    assert sorted((finding.rule, finding.file, finding.line) for finding in found) == [
        ("render/helm-warning", "c/Chart.yaml", None),
        ("render/hook-dropped", "c/templates/bad.yaml", 4),
        ("render/hook-dropped", "c/templates/empty.yaml", 4),
        ("render/hook-dropped", "c/values.yaml", 2),
        ("render/values-dropped", None, None),
    ]
    assert any("'pre-upgarde' is not a hook event" in finding.message for finding in found)


def test_a_deprecated_chart_is_a_note_and_no_finding(renders):
    result = renders({"Chart.yaml": CHART.format("c") + "deprecated: true"}).render()
    assert (render_findings(result), result.notes) == ([], ("c is deprecated, according to its Chart.yaml",))


def test_a_subchart_s_schema_is_named_when_it_refuses(renders):
    files = SUBCHART | {"values.schema.json": "{}", "charts/s/values.schema.json": '{"required": ["b"]}'}
    [finding] = render_findings(renders(files).render())
    assert (finding.rule, finding.file) == ("render/values-refused", "c/charts/s/values.schema.json")


def test_lint_calls_nothing_an_error_that_helm_installs(renders):
    files = SUBCHART | {
        "Chart.yaml": CHART.format("c") + "icon: not a URL",
        "templates/_start.sh": '{{ define "start" }}exec app{{ end }}',
        "templates/old.yaml.bak": "kind: A",
    }
    chart = renders(files)
    found = lint_findings(chart.renderer, chart.request(), chart.render(), [])
    assert sorted((finding.severity, finding.message[:19]) for finding in found) == [
        (Severity.WARNING, "chart metadata is m"),
        (Severity.WARNING, "file extension '.ba"),
        (Severity.WARNING, "invalid icon URL 'n"),
    ]


@pytest.mark.parametrize(("field", "count"), [("engine", 0), ("colour", 1)])
def test_lint_of_unknown_fields_passes_over_those_of_helm_2(workspace, field, count):
    workspace.chart("app", {"Chart.yaml": f"apiVersion: v2\nname: app\nversion: 1.0.0\n{field}: a\n"})
    assert len(workspace.findings("--helm-version=4", family="lint/helm")) == count
