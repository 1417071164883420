from harness.template.instrument.instrument import instrument
from harness.template.instrument.measure import measure
from tests.helm.bench import chart_yaml

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
# Helm lists a cluster's API versions in random order, so no checksum here covers `.Capabilities`.
HELPERS = """
    {{- define "plain" }}{{ if . }}yes{{ else }}no{{ end }}{{ end }}
    {{- define "by-tpl" }}{{ if .Values.on }}on{{ end }}{{ end }}
    {{- define "computed" -}}
      {{ with .Values.on -}} x {{- end }}
    {{- end }}
    {{- define "context" }}{{ omit . "Capabilities" "Subcharts" | toJson | sha256sum }}{{ end }}
    {{- define "nothing" }}{{ .field }}{{ end }}
    {{- define "blank" }} {{/* none */}} {{ end }}
    {{- define "unused" }}{{ if . }}
    a
    {{ end }}{{ end }}
    """
AWKWARD = """\
  a: {{ include "plain" 1 | trunc 2 | quote }}
  b: {{ tpl .Values.text . | quote }}
  c: {{ include (print "comp" "uted") . | b64enc }}
  d: {{ include "context" . }}{{ omit $ "Capabilities" "Subcharts" | toYaml | sha256sum }}{{ toJson .Release | sha256sum }}
  e: {{ include (print $.Template.BasePath "/z.yaml") . | sha256sum }}
  f: "{{ template "nothing" }}{{ .Values.missing | include "nothing" }}{{ include "blank" . }}"
  g: {{ if eq (include "plain" (include "plain" 1)) "yes" }}same{{ end }}
  h: {{ block "spot" . }}{{ range until 3 }}{{ if . }}{{ break }}{{ end }}0{{ end }}{{ end }}
  i: { {{- template "plain" 1 -}} : include}
  j: {{ "include `tpl`" | quote }}{{ /* */ }}
  k: {{ tpl "{{ omit . `Capabilities` `Subcharts` | toJson | sha256sum }}" . }}
  l: {{ include "overridden" (deepCopy .) }}
# {""".replace("{{ /* */ }}", "{{/* include */}}")
# Helm lists a cluster's APIs in a random order, which would change the checksums of the whole context.
NO_CAPABILITIES = '{{ $_ := unset $ "Capabilities" }}{{ $_ := unset .Subcharts.db "Capabilities" }}'
CHART = {
    "Chart.yaml": chart_yaml("web", "dependencies: [{name: idle, version: 1.0.0, condition: idle.enabled}]"),
    "values.yaml": """{"on": true, idle: {enabled: false}, text: '{{ include "by-tpl" . | sha256sum }}'}""",
    "templates/_helpers.tpl": HELPERS,
    "templates/_override.tpl": '{{ define "overridden" }}{{ end }}',
    "templates/a.yaml": HEAD + AWKWARD,
    "templates/z.yaml": HEAD + "  a: {{ toJson .Release | quote }}" + NO_CAPABILITIES,
    "templates/empty.yaml": "{{- if false }}\na\n{{- else if false }}\nb\n{{- end }}",
    "templates/NOTES.txt": "{{ if true }}hello{{ end }}",
    "charts/db/Chart.yaml": chart_yaml("db"),
    "charts/db/templates/a.yaml": '{{ define "overridden" }}db{{ end }}{{ range list }}{{ else }}#{{ end }}',
    "charts/idle/Chart.yaml": chart_yaml("idle"),
    "charts/idle/templates/a.yaml": "a: b",
}


def outcomes(branches, file):
    return sorted((b.line, b.keyword, b.id.taken) for b in branches if b.id.file == f"web/{file}")


def test_the_output_is_unchanged_and_the_branches_are_known(bench, each_helm):
    chart = bench(CHART)
    copy = instrument(chart.source)
    real = chart.renderer.render(chart.case)
    rendered, reached = copy.read(chart.renderer.render(chart.case, copy.source))
    assert real.failure is None
    assert rendered == real
    hit = [copy.branches[name] for name in reached if copy.branches[name].is_choice]
    assert outcomes(hit, "templates/_helpers.tpl") == [(1, "if", True), (2, "if", True), (4, "with", True)]
    assert outcomes(hit, "templates/empty.yaml") == [(3, "if", False)]
    assert outcomes(hit, "templates/NOTES.txt") == [(1, "if", True)]
    assert outcomes(hit, "charts/db/templates/a.yaml") == [(1, "else", True)]
    assert outcomes(hit, "templates/a.yaml") == [
        (11, "if", True),
        (12, "if", False),
        (12, "if", True),
        (12, "range", True),
    ]


def test_it_works_when_helm_is_served_a_cluster(bench, each_helm):
    chart = bench({"templates/a.yaml": HEAD + '{{ if lookup "v1" "Secret" "a" "b" }}{{ end }}'})
    coverage = measure(chart.case, chart.renderer, chart.renderer.render(chart.case))
    assert outcomes(coverage.missed(), "templates/a.yaml") == [(5, "if", True)]


def test_lines_and_branches_of_a_case(bench):
    chart = bench(CHART)
    coverage = measure(chart.case, chart.renderer, chart.renderer.render(chart.case))
    assert coverage.lines_of("web/templates/empty.yaml") == {1: True, 2: False, 3: True, 4: False}
    assert coverage.lines_of("web/charts/idle/templates/a.yaml") == {1: False}
    helpers = coverage.lines_of("web/templates/_helpers.tpl")
    assert helpers == {1: True, 2: True, 4: True, 6: True, 7: True, 9: False, 10: False}
    assert coverage.of_file("web/templates/_helpers.tpl").branches == (3, 8)


def test_a_failure_keeps_its_line_and_reaches_nothing(bench):
    text = '{{ define "a" }}{{ end }}{{ template\n"a" }}{{ if\ntrue }}\n{{ fail "no" }}{{ end }}'
    chart = bench({"templates/a.yaml": text})
    copy = instrument(chart.source)
    rendered, reached = copy.read(chart.renderer.render(chart.case, copy.source))
    assert "web/templates/a.yaml:4:" in rendered.failure.message
    assert not reached
