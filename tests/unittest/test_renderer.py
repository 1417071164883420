"""What templates see and give, with the real Helm 3 and 4."""

import json
import logging

import pytest

from harness.chart.loader import load_source
from harness.chart.tree import enabled_tree, with_imports
from harness.helm.program import find_helm
from harness.unittest.chart_copy import renderable
from harness.unittest.helm_errors import RenderError
from harness.unittest.renderer import Request, SuiteRenderer
from harness.unittest.suite import Provider, RenderInputs
from harness.unittest.values import template_values
from tests.support import write_chart
from tests.unittest.suites import read_suites

CHART = {
    "Chart.yaml": """
        apiVersion: v2
        name: web
        version: 1.0.0
        kubeVersion: <1.10.0
        dependencies:
          - {name: db, version: 1.0.0, alias: store, condition: store.on, import-values: [{child: ports, parent: imported}]}
    """.replace("store.on", "store.enabled"),
    "values.yaml": "count: 1\nblank: null\nnested: {a: 1, b: 2, n1: null, n2: null}\nglobal: {zone: a}\nstore: {size: 2, gone: null}\n",
    "values.schema.json": '{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"count": {"$ref": "#/definitions/n"}}, "definitions": {"n": {"type": "integer"}}}',
    "templates/_helpers.tpl": '{{ define "name" }}{{ if .Values.deep }}{{ fail "it went too deep" }}{{ end }}{{ .Release.Name }}{{ end }}',
    "templates/a.yaml": """
        {{- if .Values.refuse }}{{ fail "this is refused" }}{{ end }}
        {{- if .Values.need }}{{ required "name it" .Values.absent }}{{ end }}
        {{- $hidden := include "name" . }}{{ if .Values.deep }}{{ fail "this is refused" }}{{ end }}
        count: {{ .Values.AsMap.count }}{{ $_ := set .Values.nested "a" (add1 .Values.nested.a) }}
        a: {{ .Values.nested.a }}{{ .Values.absent }}
        release: {{ $hidden }} {{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Template.Name }}
        chart: {{ .Chart.Name }} {{ .Chart.Version }}
        cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "a/v1" }} {{ .Capabilities.APIVersions.Has "v1" }}
    """,
    "templates/broken.yaml": "{{ not parsed",
    "templates/lookup.yaml": '{{ (lookup "v1" "Secret" "n" "s").data }} {{ lookup "b/v1" "B" "n" "s" }} {{ .Capabilities.APIVersions.Has "a/v1" }}',
    "charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n",
    "charts/db/values.yaml": "enabled: true\nsize: 1\ngone: 1\nports: {sql: 5, http: null}\nglobal: {zone: b, own: c}\n",
    "charts/db/values.schema.json": '{"properties": {"size": {"maximum": 9}}}',
    "charts/db/templates/a.yaml": "{{ .Chart.Name }} {{ .Values.size }} {{ .Values.global.zone }}",
}
OWN, STORE = "web/templates/a.yaml", "web/charts/store/templates/a.yaml"


@pytest.fixture
def renderer(tmp_path, each_helm):
    write_chart(tmp_path / "web", CHART)
    source = renderable(load_source(tmp_path / "web", "web"))
    return lambda *templates: SuiteRenderer(find_helm(), source, templates, ())


def expecting(message, **values):
    [suite] = read_suites(f"tests: [{{asserts: [{{failedTemplate: {{errorMessage: {message}}}}}]}}]")
    return Request(RenderInputs(values), suite.tests[0].expected_failures)


def runs(caplog):
    return sum(" template " in message for message in caplog.messages)


def test_tests_share_one_run_and_each_sees_only_its_own_inputs(renderer, caplog):
    caplog.set_level(logging.INFO)
    custom = RenderInputs(
        {"count": 2, "global": {"zone": "z"}}, "r", "n", 3, True, ("1", "30+"), ("a/v1",), {"Version": "x"}
    )
    requests = [Request(custom), expecting("this is refused", refuse=True), Request(RenderInputs())]
    first, refused, plain = renderer(OWN, STORE).render(requests)
    assert runs(caplog) == 1
    assert (
        first[OWN].split()
        == f"count: 2 a: 2 release: r 3 true {OWN} chart: web x cluster: v1.30+.0 true false".split()
    )
    assert (
        plain[OWN].split()
        == f"count: 1 a: 2 release: RELEASE-NAME 0 false {OWN} chart: web 1.0.0 cluster: v1.20.0 false false".split()
    )
    assert (first[STORE], plain[STORE], refused.cause) == ("store 2 z", "store 2 a", "this is refused")
    assert renderer(OWN, STORE).render_alone(custom) == first


def test_a_failure_is_helm_s_own_and_spares_the_other_tests(renderer):
    values = [{}, {"need": True}, {"count": "x"}, {"store": {"size": 10}}, {"count": 3}]
    requests = [*(Request(RenderInputs(each)) for each in values), expecting("this is refused", deep=True)]
    first, needed, mistyped, large, last, deep = renderer(OWN).render(requests)
    assert "count: 1" in first[OWN] and "count: 3" in last[OWN]
    assert (needed.template, needed.line, needed.cause) == (OWN, 2, "name it")
    assert "'/count'" in mistyped.text and "store:" in large.text
    # The output of the first `fail` is discarded, and it still comes first.
    assert deep.cause == "it went too deep"


def test_a_disabled_subchart_is_neither_rendered_nor_validated(renderer):
    assert renderer(STORE).render_alone(RenderInputs({"store": {"enabled": False, "size": 10}})) == {}


def test_a_bad_release_name_fails(renderer):
    [error] = renderer(OWN).render([Request(RenderInputs(release_name="Bad"))])
    assert isinstance(error, RenderError) and error.text.startswith("invalid release name")


def test_lookup_finds_only_the_provider_s_objects(renderer):
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "s", "namespace": "n"},
        "data": {"k": "v"},
    }
    inputs = RenderInputs(api_versions=("a/v1",), provider=Provider({"v1/Secret": True}, [secret]))
    assert list(renderer("web/templates/lookup").render_alone(inputs).values()) == ["map[k:v] map[] true"]


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"count": None, "new": None, "nested": {"a": None, "c": None, "n1": None}, "imported": {"sql": 6}},
        {
            "global": {"zone": "z"},
            "store": {"size": None, "ports": {"sql": None}, "global": {"zone": "y", "x": 1}},
        },
        {"store": {"enabled": False}, "nested": 1},
    ],
)
def test_values_are_merged_as_helm_3_19_merges_them(tmp_path, helm3, monkeypatch, values):
    files = {name: text for name, text in CHART.items() if "templates/" not in name}
    files["Chart.yaml"] = files["Chart.yaml"].replace("<1.10.0", "'*'")
    write_chart(tmp_path / "web", files | {"templates/a.yaml": "# {{ toJson .Values }}"})
    (tmp_path / "values.json").write_text(json.dumps(values))
    monkeypatch.setenv("HELM", str(helm3))
    done = find_helm("3.19").run(["template", "web", "--values=values.json"], tmp_path)
    tree = with_imports(enabled_tree(load_source(tmp_path / "web", "web"), values))
    assert template_values(tree, values) == json.loads(done.stdout.rpartition("# ")[2])
