import logging

import pytest

from harness.engine.effects.probe import EffectProbe
from harness.model import Values
from harness.model.values import Override
from harness.template.analysis.suspects import SuspectFinder
from tests.helm.renders import Renders

RULE = "lint/ineffective-value"


def config_map(body, name="a"):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  fixed: here\n{body}\n"


@pytest.fixture
def chart(tmp_path, monkeypatch, caplog, helm4):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HELM", str(helm4))
    caplog.set_level(logging.INFO, "harness.helm")

    def make(defaults, body, **files):
        files = {"values.yaml": defaults, "templates/a.yaml": config_map(body), **files}
        return Renders(tmp_path, caplog, files)

    return make


def render(chart, given):
    request = chart.request(values=Values(overrides=(Override((), given),)))
    rendered = chart.renderer.render(request)
    assert not rendered.failure
    return chart.renderer, request, rendered


def dead(chart, given):
    renderer, request, rendered = render(chart, given)
    suspects = [
        each for each in SuspectFinder(rendered.source, rendered).suspects() if not each.is_only_tested
    ]
    confirmed = EffectProbe(renderer, request, rendered).confirm(suspects)
    return {".".join(map(str, suspect.key)): suspect.reason for suspect in confirmed}


def helm_runs(caplog):
    return sum(message.startswith("running") and " template " in message for message in caplog.messages)


FAULTS = """
  {{- if .Values.ingress.enabled }}
  host: {{ .Values.ingress.host }}
  {{- end }}
  {{- if eq .Values.kind "Deployment" }}
  replicas: {{ .Values.replicas | quote }}
  {{- end }}
  {{- if and .Values.monitor .Values.metrics }}
  monitor: "yes"
  {{- end }}
  image: {{ .Values.digest | default .Values.tag }}
  root: {{ .Values.nonRoot | default true | quote }}
  limits: {{ toJson .Values.limits | quote }}
  {{- range .Values.ports }}
  {{ .name }}: {{ .port | quote }}
  {{- end }}
  {{- $unprinted := toYaml .Values.scripts }}
"""
DEFAULTS = """
ingress: {enabled: false, host: a.example}
kind: Deployment
replicas: 1
monitor: false
metrics: false
digest: ""
tag: v1
nonRoot: true
limits: {cpu: 1}
ports: []
scripts: {}
unread: 1
"""


def test_each_kind_of_ineffective_value_is_found_with_its_reason(chart):
    given = {
        "ingress": {"host": "b.example"},
        "kind": "DaemonSet",
        "replicas": 3,
        "monitor": True,
        "digest": "abc",
        "tag": "v2",
        "nonRoot": False,
        "limits": {},
        "ports": [{"name": "web", "port": 80, "protocol": "UDP"}],
        "scripts": {"hello": "echo marker"},
        "unread": 2,
    }
    assert dead(chart(DEFAULTS, FAULTS), given) == {
        "ingress.host": "used only when ingress.enabled is true",
        "replicas": 'used only when kind = "Deployment"',
        "monitor": "used only when metrics is true",
        "tag": "used only when digest is empty",
        "nonRoot": "a template's `default` takes false for a missing value",
        "limits": "Helm merges an empty map with the default, which only null removes",
        "ports.0.protocol": "read by no template",
        "scripts.hello": None,
        "unread": "read by no template",
    }


def test_values_that_show_or_repeat_a_default_cost_no_render(chart, caplog):
    given = {"ingress": {"enabled": True, "host": "b.example"}, "replicas": 3, "unread": 1, "monitor": False}
    assert dead(chart(DEFAULTS, FAULTS), given | {"limits": {"cpu": None}, "tag": "v2"}) == {}
    assert helm_runs(caplog) == 1


def test_one_render_confirms_all_values_that_nothing_reads(chart, caplog):
    assert len(dead(chart(DEFAULTS, FAULTS), {"ingress": {"host": "b"}, "unread": 2, "monitor": True})) == 3
    assert helm_runs(caplog) == 2


@pytest.mark.parametrize(
    ("body", "value"),
    [
        pytest.param('{{ if eq .Values.v "ha" }}  a: b{{ end }}', "single", id="enum"),
        pytest.param('  a: {{ eq .Values.v "ha" | ternary "b" "c" }}', "ha", id="compared"),
        pytest.param('{{ $_ := required "accept it" .Values.v }}', "accepted", id="required"),
        pytest.param('{{ if not .Values.v }}{{ fail "accept it" }}{{ end }}', True, id="validation"),
        pytest.param("{{ if .Release.IsUpgrade }}  a: {{ .Values.v }}{{ end }}", "text", id="upgrade"),
        pytest.param(
            '{{ if lookup "v1" "Secret" "a" "b" }}  a: {{ .Values.v }}{{ end }}', "text", id="lookup"
        ),
        pytest.param(
            '{{ if semverCompare "<1.25-0" .Capabilities.KubeVersion.Version }}  a: {{ .Values.v }}{{ end }}',
            "text",
            id="older-cluster",
        ),
        pytest.param("  a: x{{ sha256sum .Values.v }}", "text", id="checksum"),
        pytest.param('  a: {{ (genCA "ca" (int .Values.v)).Cert | b64enc }}', 365, id="certificate"),
        pytest.param("  a: {{ randAlpha (int .Values.v) }}x", 12, id="random-length"),
    ],
)
def test_a_value_that_matters_without_being_printed_is_left_alone(chart, body, value):
    assert dead(chart('v: ""', body), {"v": value}) == {}


def test_a_value_that_only_the_notes_print_has_an_effect(chart):
    notes = {"templates/NOTES.txt": "{{ .Values.v | sha256sum }}"}
    assert dead(chart('v: ""', "", **notes), {"v": "text"}) == {}


def test_a_chart_that_the_analysis_loses_track_of_is_judged_by_its_output(chart):
    body = "  a: {{ (toJson .Values | fromJson).shown }}"
    assert dead(chart("{}", body), {"shown": "north", "hidden": "south"}) == {"hidden": None}


def test_a_helper_that_looks_up_computed_keys_hides_nothing(chart):
    body = """  a: {{ index .Values (lower "TAG") }}
  {{- if .Values.exposed }}
  b: {{ .Values.host }}
  {{- end }}"""
    found = dead(chart("{tag: v1, exposed: false, host: a}", body), {"tag": "v2", "host": "b"})
    assert found == {"host": "used only when exposed is true"}


def test_a_value_that_a_merge_overrides(chart):
    body = """  a: {{ mergeOverwrite (dict) .Values.common .Values.own | toJson | quote }}
  {{- if .Values.exposed }}
  b: {{ toJson .Values.common | quote }}
  {{- end }}"""
    given = {"common": {"team": "north"}, "own": {"team": "south"}}
    assert dead(chart("{common: {}, own: {}, exposed: false}", body), given) == {"common.team": None}


def test_random_output_is_held_still(chart):
    body = """  a: {{ randAlphaNum 9 }}{{ now | unixEpoch }}{{ htpasswd "u" "p" | b64enc }}
  b: {{ (genSignedCert "a" nil nil 1 (genCA "ca" 1)).Key | b64enc }}"""
    assert dead(chart("v: 1", body), {"v": 2}) == {"v": "read by no template"}


def test_subcharts_conditions_and_globals(chart):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\ndependencies:\n"
        "- {name: db, version: 1.0.0, condition: db.enabled}\n"
        "- {name: cache, version: 1.0.0, condition: cache.enabled}\n",
    }
    for name in ("db", "cache"):
        files[f"charts/{name}/Chart.yaml"] = f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n"
        body = "  a: x{{ .Values.size }}{{ .Values.global.zone }}"
        files[f"charts/{name}/templates/a.yaml"] = config_map(body, name)
    given = {"db": {"size": 5}, "cache": {"size": 7}, "global": {"zone": "north", "forOthers": 1}}
    made = chart("db: {enabled: false}", "", **files)
    assert dead(made, given) == {"db.size": "used only when db.enabled is true"}
    rendered = render(made, given | {"db": {"enabled": True, "size": 5}})[2]
    assert SuspectFinder(rendered.source, rendered).suspects() == []


def test_the_probe_separates_keys_and_leaves_undecided_what_its_limit_does_not_reach(chart):
    arguments = render(chart(DEFAULTS, FAULTS), {"tag": "v1", "unread": 2, "replicas": 2})
    keys = [("tag",), ("unread",), ("replicas",)]
    assert EffectProbe(*arguments).judge(keys) == {("tag",): True, ("unread",): False, ("replicas",): True}
    assert EffectProbe(*arguments, limit=1).judge(keys) == {}


APP = {
    "values.yaml": "ingress: {enabled: false, host: a, path: /}\npersistence: true\nvolume: ''\n",
    "templates/a.yaml": config_map("""
  {{- if .Values.ingress.enabled }}
  url: {{ .Values.ingress.host }}{{ .Values.ingress.path }}
  {{- end }}
  {{- range .Values.routes }}{{ if .enabled }}
  route: {{ .host }}
  {{- end }}{{ end }}
  {{- if .Values.persistence }}
  volume: x{{ .Values.volume }}
  {{- end }}"""),
}


def test_a_finding_names_its_line_and_skips_what_is_no_news(workspace):
    ci = {
        "ci/forgot-values.yaml": "typo: 1\ningress:\n  host: b\n  path: /b\n",
        "ci/off-values.yaml": "ingress: {enabled: false, host: b}\n",
        "ci/anchor-values.yaml": "ingress:\n  host: &host b\nvolume: *host\n",
        "ci/item-values.yaml": "routes: [{enabled: false, host: b}]\n",
        "ci/cleared-values.yaml": "ingress: {host: null}\n",
        "ci/unrelated-values.yaml": "persistence: false\nvolume: b\n",
    }
    workspace.chart("app", APP | ci)
    found = workspace.findings("app", family=(RULE, "lint/unknown-value"))
    assert [(each["file"], each["line"], each["message"]) for each in found] == [
        ("app/ci/forgot-values.yaml", 1, "typo is set, but no template, subchart or schema knows it"),
        ("app/ci/forgot-values.yaml", 2, "ingress has no effect: used only when ingress.enabled is true"),
        ("app/ci/unrelated-values.yaml", 2, "volume has no effect: used only when persistence is true"),
    ]


def test_a_value_that_is_tested_while_another_is_printed(workspace):
    body = """
  {{- if .Values.serverExtra }}
  extra: {{ toJson .Values.agentExtra | quote }}
  {{- end }}
  {{- if .Values.debug }}
  level: all
  {{- end }}"""
    files = {
        "values.yaml": "serverExtra: {}\nagentExtra: {}\ndebug: ''\n",
        "ci/a-values.yaml": "debug: 'yes'\nserverExtra: {team: shop}\n",
        "templates/a.yaml": config_map(body),
    }
    workspace.chart("app", files)
    [found] = workspace.findings("app", family=RULE)
    assert found["message"] == (
        "the content of serverExtra.team is ignored: "
        "templates/a.yaml:7 tests whether serverExtra is set, but nothing prints it"
    )


def test_a_shared_setting_is_reported_only_if_no_case_uses_it(workspace):
    workspace.chart("app", APP)
    config = """
        charts:
          app:
            set:
              ingress:
                path: /
                host: b
            matrix:
              mode:
                plain: {}
                exposed: {set: {ingress.enabled: true}}
        """
    workspace.write("harness.yaml", config)
    assert workspace.findings(family=RULE) == []
    workspace.edit("harness.yaml", "ingress.enabled: true", "volume: v")
    [found] = workspace.findings(family=RULE)
    assert (found["file"], found["line"], len(found["cases"])) == ("harness.yaml", 6, 2)


def test_only_the_newest_version_is_probed_unless_the_finding_is_expected(workspace):
    template = (
        "{{ if .Values.on }}# {{ .Values.size }}\n{{ end }}apiVersion: v1\nkind: Secret\nmetadata: {name: a}"
    )
    workspace.chart("app", {"values.yaml": "{'on': false, size: 1}", "templates/a.yaml": template})
    config = "charts:\n  app:\n    cases:\n      big:\n        set: {size: 77}\n"
    versions = "--kube-version=1.34", "--kube-version=1.30"
    workspace.write("harness.yaml", config)
    [found] = workspace.findings(*versions, family="lint/ineffective-value")
    assert found["cases"] == ["app[big-1.34]"]
    [found] = workspace.findings(*versions, "--case=*1.30*", family="lint/ineffective-value")
    assert found["cases"] == ["app[big-1.30]"]
    workspace.write("harness.yaml", config + "        expect: [lint/ineffective-value]\n")
    assert workspace.findings(*versions, family="") == []


def test_the_fields_of_a_list_item_that_is_switched_off_are_left_in_place_on_purpose(workspace):
    template = "{{ range .Values.items }}{{ if .enabled }}\n---\napiVersion: v1\nkind: Secret\n"
    template += "metadata: {name: {{ .name }} }{{ end }}{{ end }}"
    given = "items: [{name: first, enabled: true}, {name: second, enabled: false}]"
    workspace.chart(
        "app", {"values.yaml": "items: []", "ci/a-values.yaml": given, "templates/a.yaml": template}
    )
    assert workspace.findings(family="lint/ineffective-value") == []
