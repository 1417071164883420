from dataclasses import replace

import pytest

from harness.model import Cluster, Finding, KubeVersion, Severity
from harness.model.values import Override, SetArgument, Values
from harness.template.sourcemap import tracer
from harness.template.sourcemap.locate import locate
from tests.helm.bench import chart_yaml
from tests.support import manifests

POD = "web/templates/pod.yaml"
HELPERS = "web/templates/_helpers.tpl"
CHART = {
    "values.yaml": """
        image:
          repository: nginx
          tag: "1"
        ports: [80, 443]
        debug: true
        resources:
          limits:
            cpu: 1
        extra: |
          hostname: {{ .Release.Name }}
          subdomain: {{ .Values.image.tag }}
        annotations: {a: b}
        empty: ""
        """,
    "templates/_helpers.tpl": """
        {{- define "labels" -}}
        app: {{ include "name" . }}
        tier: front
        {{- end }}
        {{- define "name" }}{{ .Chart.Name }}-app{{ end }}
        {{- define "render" }}
        {{- tpl (toYaml .value) .context }}
        {{- end }}
        """,
    "templates/pod.yaml": """
        apiVersion: v1
        kind: Pod
        metadata:
          name: {{ include "name" . }}
          labels:
            {{- include "labels" . | nindent 4 }}
          annotations:
            sum: {{ .Values | toYaml | sha256sum }}
            {{- include "render" (dict "value" .Values.annotations "context" $) | nindent 4 }}
        spec:
          {{- tpl .Values.extra . | nindent 2 }}
          {{- if not .Values.debug }}
          priority: 1
          {{- else }}
          priority: 1
          {{- end }}
          nodeName: {{ .Values.empty }}
          containers:
            - name: {{ randAlpha 5 }}
              image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
              stdin: {{ .Values.debug }}
              ports:
                {{- range $port := .Values.ports }}
                - containerPort: {{ $port }}
                {{- end }}
              resources:
                {{- toYaml .Values.resources | nindent 8 }}
              env: [{name: a, value: {{ .Values.image.tag }}}]
        """,
}
CONTAINER = ("spec", "containers", 0)
DEFAULTS = "web/values.yaml"
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n"


def place(finding):
    return finding.file, finding.line, finding.value_origin


def test_each_field_has_the_line_that_wrote_it_and_the_value_that_filled_it(bench, each_helm):
    chart = bench(CHART, {"mine.yaml": "# mine\nannotations:\n  note: '{{ .Release.Name }}'\n"})
    expected = {
        (): (POD, 2, None),
        ("metadata", "name"): (POD, 4, None),
        ("metadata", "labels", "tier"): (HELPERS, 3, None),
        ("metadata", "annotations", "sum"): (POD, 8, None),
        ("metadata", "annotations", "note"): (POD, 9, ("annotations.note", "mine.yaml", 3)),
        ("spec", "hostname"): (POD, 11, ("extra", DEFAULTS, 9)),
        ("spec", "priority"): (POD, 15, None),
        ("spec", "nodeName"): (POD, 17, ("empty", DEFAULTS, 13)),
        CONTAINER: (POD, 19, None),
        (*CONTAINER, "missing", "deeper"): (POD, 19, None),
        (*CONTAINER, "image"): (POD, 20, ("image", DEFAULTS, 1)),
        (*CONTAINER, "stdin"): (POD, 21, ("debug", DEFAULTS, 5)),
        (*CONTAINER, "ports", 1, "containerPort"): (POD, 24, ("ports[1]", DEFAULTS, 4)),
        (*CONTAINER, "resources"): (POD, 26, ("resources", DEFAULTS, 6)),
        (*CONTAINER, "resources", "limits", "cpu"): (POD, 27, ("resources.limits.cpu", DEFAULTS, 8)),
        (*CONTAINER, "env", 0, "name"): (POD, 28, None),
    }
    assert {path: place(chart.locate(*path)) for path in expected} == expected
    assert chart.locate(*CONTAINER, "stdin").source_line == "      stdin: {{ .Values.debug }}"


def test_the_origin_is_the_layer_that_won(bench):
    files = {"first.yaml": "debug: 1\nempty: a\nports: [1]", "second.yaml": "a: 1\n---\n\ndebug: 2"}
    chart = bench(
        CHART, files, more_values=Values((), (Override(("ports",), [2]),), (SetArgument("--set", "empty=b"),))
    )
    assert chart.locate(*CONTAINER, "stdin").value_origin == ("debug", "second.yaml", 4)
    assert chart.locate("spec", "nodeName").value_origin == ("empty", None, None)
    assert chart.locate(*CONTAINER, "ports", 0, "containerPort").value_origin == ("ports[0]", None, None)


def test_subcharts_aliases_globals_and_borrowed_helpers(bench):
    aliases = "dependencies: [{name: db, version: 1.0.0, alias: one}, {name: db, version: 1.0.0, alias: two}]"
    chart = bench(
        {
            "Chart.yaml": chart_yaml("web", aliases),
            "values.yaml": "global:\n  zone: east\ntwo:\n  size: 2\n",
            "templates/own.yaml": HEAD + '  {{- include "db.keys" . | nindent 2 }}',
            "charts/db/Chart.yaml": chart_yaml("db"),
            "charts/db/values.yaml": "global: {zone: west}\nsize: 1\n",
            "charts/db/templates/_keys.tpl": '{{ define "db.keys" -}}\nkey: x\n{{- end }}',
            "charts/db/templates/db.yaml": HEAD.replace("name: a", "name: {{ .Chart.Name }}")
            + '  size: {{ .Values.size }}\n  zone: {{ .Values.global.zone }}\n  {{ include "db.keys" . }}',
        }
    )
    db = "web/charts/db/templates/db.yaml"
    assert place(chart.locate("data", "size", name="one")) == (
        db,
        6,
        ("size", "web/charts/db/values.yaml", 2),
    )
    assert place(chart.locate("data", "size", name="two")) == (db, 6, ("two.size", DEFAULTS, 4))
    assert place(chart.locate("data", "zone", name="one")) == (db, 7, ("global.zone", DEFAULTS, 2))
    assert place(chart.locate("data", "key", name="one")) == ("web/charts/db/templates/_keys.tpl", 2, None)
    assert place(chart.locate("data", "key", name="a")) == ("web/templates/own.yaml", 6, None)


def test_lines_survive_files_and_a_round_trip_through_yaml(bench):
    chart = bench(
        {
            "values.yaml": "more:\n  c: z",
            "files/data.yaml": "a: x\nb: {{ .Release.Name }}\n",
            "templates/a.yaml": HEAD
            + '{{- $data := tpl (.Files.Get "files/data.yaml") . | fromYaml }}\n'
            + "{{- merge $data .Values.more | toYaml | nindent 2 }}",
        }
    )
    assert place(chart.locate("data", "b")) == ("web/files/data.yaml", 2, None)
    assert place(chart.locate("data", "c")) == ("web/templates/a.yaml", 7, ("more.c", DEFAULTS, 2))


def test_documents_that_helm_reorders_lists_and_crds(bench):
    chart = bench(
        {
            "templates/a.yaml": """
                kind: List
                apiVersion: v1
                items:
                  - {apiVersion: v1, kind: Pod, metadata: {name: first}}
                  - apiVersion: v1
                    kind: Pod
                    metadata: {name: second}
                {{- range list "x" "z" }}
                --- # {{ . }}
                apiVersion: v1
                kind: Namespace
                metadata: {name: {{ . }}}
                {{- end }}
                """,
            "crds/a.yaml": "# {{ no template }}\n---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: crd\n",
        }
    )
    assert [chart.locate(name=name).line for name in ("first", "second", "z")] == [4, 6, 11]
    assert place(chart.locate("metadata", "name", name="crd")) == ("web/crds/a.yaml", 6, None)


def test_windows_line_ends(bench):
    chart = bench({"templates/a.yaml": ""})
    text = HEAD + "{{- if true }}\n  a: b\n{{- end }}\n  c: {{ 1 }}\n"
    (chart.case.chart.path / "templates/b.yaml").write_bytes(
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    )
    found = bench({}).locate("data", "c")
    assert (found.line, found.source_line) == (9, "  c: {{ 1 }}")


def test_values_that_an_earlier_template_changed(bench):
    chart = bench(
        {
            "templates/z.yaml": '{{ $_ := set .Values "a" "x" }}',
            "templates/a.yaml": HEAD + "  a: {{ .Values.a }}",
        }
    )
    assert chart.locate("data", "a").line == 6


TWO_ARMS = '{{- if eq (kebabcase .) "a-b" }}\n  {{ . }}: x\n{{- else }}\n  {{ . }}: x\n{{- end }}'


def test_helm_is_asked_which_arm_it_took_when_the_condition_is_unknown(bench):
    chart = bench({"templates/a.yaml": HEAD + '{{- with "other" }}\n' + TWO_ARMS + "{{ end }}"})
    assert chart.locate("data", "other").line == 10


def test_no_line_when_either_arm_may_have_written_it(bench):
    chart = bench(
        {"templates/a.yaml": HEAD + '{{- range list "aB" "c" }}\n' + TWO_ARMS + "{{ end }}\n  last: x"}
    )
    assert place(chart.locate("data", "c")) == ("web/templates/a.yaml", None, None)
    assert chart.locate("data", "last").line == 12


def test_no_line_when_two_places_write_the_same_document(bench):
    assert bench({"templates/a.yaml": f"{HEAD}---\n{HEAD}"}).locate("metadata", "name").line is None


@pytest.mark.parametrize(("steps", "line"), [(10_000, None), (1_000_000, 2)])
def test_a_note_names_the_chart_when_the_budget_runs_out(bench, monkeypatch, steps, line):
    monkeypatch.setattr(tracer, "BASE_STEPS", steps)
    chart = bench({"templates/a.yaml": HEAD + "{{ range until 200 }}{{ range until 200 }}{{ end }}{{ end }}"})
    release = chart.release()
    (manifest,) = release.manifests
    finding = Finding("a/b", Severity.ERROR, "wrong", file=manifest.file, manifest=manifest)
    (found,), notes = locate([finding], chart.case, release, chart.renderer)
    assert found.line == line
    assert [note.partition(":")[0] for note in notes] == ([] if line else ["web"])


POD_HELPER = """
    {{- define "pod" }}
    literal: x
    policy: {{ .Values.policy }}
    image: "{{ .Values.image.name }}:{{ randNumeric 3 }}"
    name: '{{ "{{ .Release.Name }}" }}'
    limits:
      {{- toYaml .Values.limits | nindent 2 }}
    args:
      {{- range regexSplit "," "a,b" -1 }}
      - {{ . }}
      {{- end }}
    unknown:
      {{- range chunk 1 (list 1 2) }}
      - {{ . }}
      {{- end }}
    {{- end }}
    {{- define "copy" }}{{ toYaml . }}{{ end }}
    """


@pytest.mark.parametrize(
    "pipeline",
    [
        '(include "pod" . | fromYaml | toYaml)',
        '(include "pod" . | fromYaml | toJson)',
        '(include "pod" . | fromYaml | toPrettyJson | fromJson | toYaml)',
        '(tpl (include "pod" . | replace "x" "x") . | fromYaml | deepCopy | toYaml)',
        '(tpl (include "pod" . | fromYaml | toYaml) .)',
        '(include "copy" (include "pod" . | fromYaml) | fromYaml | merge (dict "z" 1) | toYaml)',
    ],
)
def test_a_field_keeps_its_line_and_origin_through_a_round_trip(bench, pipeline):
    chart = bench(
        {
            "values.yaml": "policy: Sometimes\nimage:\n  name: a\nlimits:\n  cpu: 1\n  memory: 2",
            "templates/_helpers.tpl": POD_HELPER,
            "templates/a.yaml": HEAD + "  {{- " + pipeline + " | nindent 2 }}",
        }
    )
    expected = {
        ("literal",): (HELPERS, 2, None),
        ("policy",): (HELPERS, 3, ("policy", DEFAULTS, 1)),
        ("image",): (HELPERS, 4, ("image.name", DEFAULTS, 3)),
        ("limits", "memory"): (HELPERS, 7, ("limits.memory", DEFAULTS, 6)),
        ("args", 1): (HELPERS, 10, None),
        ("unknown", 0): (HELPERS, 12, None),
    }
    assert {path: place(chart.locate("data", *path)) for path in expected} == expected


def test_a_field_built_with_dict_or_set_has_the_line_that_names_its_key(bench):
    body = '{{- $d := dict "a" 1\n "b" .Values.b }}\n{{- $_ := set $d "c" 2 }}\n{{- toYaml $d | nindent 2 }}'
    chart = bench({"values.yaml": "b: {x: 1}", "templates/a.yaml": HEAD + body})
    assert [chart.locate("data", *path).line for path in ("a", "bx", "c")] == [6, 7, 8]


def test_a_value_in_a_flow_collection_has_its_origin(bench):
    assert bench(CHART).locate(*CONTAINER, "env", 0, "value").value_origin == ("image.tag", DEFAULTS, 3)


def test_no_line_for_an_object_of_the_previous_release(bench):
    chart = bench({"templates/a.yaml": HEAD})
    release = chart.release()
    old = replace(release.manifests[0])
    finding = Finding("a/b", Severity.ERROR, "gone", file=old.file, manifest=old)
    assert locate([finding], chart.case, release, chart.renderer)[0][0].line is None


@pytest.mark.parametrize(
    ("old_keys", "file", "line"),
    [
        (["app", "gone", "zone", "own"], "_h.tpl", 2),
        (["gone", "app", "zone", "own"], "_h.tpl", 2),
        (["app", "zone", "own", "gone"], "a.yaml", 5),
        (["app", "zone", "own"], "a.yaml", 5),
    ],
)
def test_a_key_removed_from_a_helper_is_shown_at_that_helper(bench, old_keys, file, line):
    helper = '\n{{/* labels */}}\n{{- define "keys" }}\n  app: a\n  zone: b\n{{- end }}'
    chart = bench(
        {"templates/_h.tpl": helper, "templates/a.yaml": HEAD + '{{- include "keys" . }}\n  own: c'}
    )
    release = chart.release()
    old = manifests(HEAD + "".join(f"  {key}: x\n" for key in old_keys))
    release = replace(release, previous=replace(release, manifests=tuple(old)))
    (now,) = release.manifests
    finding = Finding("a/b", Severity.ERROR, "gone", path=("data", "gone"), file=now.file, manifest=now)
    (found,), _ = locate([finding], chart.case, release, chart.renderer)
    assert (found.file, found.line) == (f"web/templates/{file}", line)


def test_the_cluster_decides_between_arms(bench):
    asks = '.Capabilities.APIVersions.Has "policy/v1"', 'lookup "v1" "ConfigMap" "default" "a"'
    arms = "{{{{- if {} }}}}\n  k{}: x\n{{{{- else }}}}\n  k{}: x\n{{{{- end }}}}\n"
    text = HEAD + "".join(arms.format(ask, index, index) for index, ask in enumerate(asks))
    old = bench({"templates/a.yaml": text}, cluster=Cluster(KubeVersion(19)))
    new = bench({}, cluster=Cluster(KubeVersion(30), objects=manifests(HEAD)))
    assert [chart.locate("data", key).line for chart in (old, new) for key in ("k0", "k1")] == [9, 14, 7, 12]


def test_a_helper_that_only_names_the_key_did_not_write_the_field(bench):
    helper = '{{ define "key" }}app.ini{{ end }}'
    chart = bench({"templates/_h.tpl": helper, "templates/a.yaml": HEAD + '  {{ include "key" . }}: x'})
    assert place(chart.locate("data", "app.ini")) == ("web/templates/a.yaml", 6, None)


def test_a_key_written_twice_is_the_fault_of_the_template_that_joined_them(bench):
    helper = '{{ define "keys" }}\n  a: x\n{{- end }}'
    chart = bench({"templates/_h.tpl": helper, "templates/a.yaml": HEAD + '  a: z\n{{- include "keys" . }}'})
    assert place(chart.finding("lint/duplicate-key")) == ("web/templates/a.yaml", 7, None)


@pytest.mark.parametrize(
    ("body", "file", "line", "key"),
    [
        ("{{- /* a\n\n*/}}\n  a: {{ .Values.text }}\n  b: x", "a.yaml", 9, "text"),
        ('  a: x\n  {{- include "good" . | nindent 4 }}', "a.yaml", 7, None),
        ('  {{- include "bad" . | nindent 2 }}', "_h.tpl", 4, None),
        ("  a: x\n  {{- if true -}}\n  b: z\n  {{- end }}", "a.yaml", 8, None),
        ("  a: x\n  stray\n\n  b: z", "a.yaml", 7, None),
        ('  a: "open\n  b: z', "a.yaml", 6, None),
        ("  a: é\n---\nkind: Pod\nmetadata:\n  annotations:\n    a: [1]", "a.yaml", 11, None),
        ("  a: x\n---\nkind: Pod\nmetadata: text", "a.yaml", 9, None),
        ("  a: x\n---\nkind: Pod\nmetadata:\n  annotations: [a]", "a.yaml", 10, None),
        ("  a: x\n---\n# a list\n- a", "a.yaml", 9, None),
        ("  é: é\n  b: é: x\n  c: z", "a.yaml", 7, None),
    ],
)
def test_output_that_is_no_yaml(bench, each_helm, body, file, line, key):
    helpers = '{{ define "good" }}b: x{{ end }}\n{{ define "bad" -}}\nb: x\n  c: z\n{{- end }}'
    chart = bench(
        {"values.yaml": "text: 'a: b'", "templates/_h.tpl": helpers, "templates/a.yaml": HEAD + body}
    )
    found = chart.finding("render/invalid-yaml")
    assert (found.file, found.line) == (f"web/templates/{file}", line)
    assert (found.value_origin and found.value_origin.key) == key


def test_a_finding_about_a_line_of_the_output_gets_the_templates_line(bench):
    chart = bench({"templates/a.yaml": "{{- /* two\nlines */ -}}\n" + HEAD + "  a: x"})
    finding = Finding("a/b", Severity.ERROR, "wrong", file="web/templates/a.yaml", output_line=6)
    (found,), _ = locate([finding], chart.case, chart.release(), chart.renderer)
    assert (found.line, found.source_line) == (8, "  a: x")


def test_a_value_that_an_alias_brings_in_has_its_file_but_no_line(bench):
    chart = bench(CHART, {"mine.yaml": "base: &base {limits: {cpu: 2}}\nresources: *base"})
    found = chart.locate(*CONTAINER, "resources", "limits", "cpu")
    assert found.value_origin == ("resources.limits.cpu", "mine.yaml", None)


def test_a_finding_that_has_a_line_gains_its_text(bench):
    found = bench({"templates/a.yaml": HEAD + "  a: {{ .Values.a.b }}"}).finding("render/template-error")
    assert (found.line, found.source_line) == (6, "  a: {{ .Values.a.b }}")


def test_no_secret_value_is_shown(bench):
    secret = (
        HEAD.replace("ConfigMap", "Secret")
        + '  a: hunter2\n  b: {{ .Values.b }}\n  c: {{ or .Values.c "x1" }}'
    )
    chart = bench({"templates/a.yaml": secret}, {"mine.yaml": "b: hunter3\nnested:\n  pin: 1234"})
    assert [(found.line, found.source_line) for found in (chart.locate("data", key) for key in "abc")] == [
        (6, None),
        (7, "  b: {{ .Values.b }}"),
        (8, None),
    ]
    assert chart.locate("metadata", "name").source_line == "  name: a"
    places = [("mine.yaml", 1), ("mine.yaml", 2), ("mine.yaml", 3), ("web/templates/a.yaml", 6)]
    findings = [Finding("a/b", Severity.ERROR, "wrong", file=file, line=line) for file, line in places]
    shown = [found.source_line for found in locate(findings, chart.case, chart.release(), chart.renderer)[0]]
    assert shown == ["b: …", "nested:", "  pin: …", None]
