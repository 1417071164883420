import json

import pytest

from harness.gocompat.yaml import load
from tests.support import findings
from tests.template.sources import source


def unused(template, values, **parts):
    return [f.message for f in findings("", "lint/unused-value", source=source(template, values, **parts))]


def unknown(template, defaults, passed, **parts):
    chart = source(template, defaults, **parts)
    return findings(
        "", "lint/unknown-value", source=chart, values=load(passed), values_texts={"my.yaml": passed}
    )


def test_a_misspelt_read_leaves_its_key_unused():
    chart = source("{{ .Values.port }}{{ toYaml .Values.serviceLables }}", "port: 1\nserviceLabels: {}")
    (found,) = findings("", "lint/unused-value", source=chart)
    assert (found.file, found.line) == ("web/values.yaml", 2)
    assert found.message.startswith("nothing reads serviceLabels; a template reads serviceLables")


def test_one_finding_for_a_subtree_or_a_group():
    assert unused("{{ .Values.a.x }}", "a: {x: 1, y1: 1}\nb: {c: 1, d: 2}") == [
        "nothing reads a.y1",
        "nothing reads b",
    ]
    assert unused("{{ .Values.a.x }}", "a: {x: 1, b: 1, c: 1, d: 1}") == ["nothing reads a.b, a.c, a.d"]


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("{{ toYaml .Values.a }}", "a: {b: {c: 1}}"),
        ("{{ toYaml . }}", "a: 1"),
        ("{{ if .Values.a }}{{ end }}", "a: {b: 1}"),
        ("{{ range $k, $v := .Values.a }}{{ $k }}{{ end }}", "a: {b: 1}"),
        ("{{ index .Values .Release.Name }}", "a: 1"),
        ("{{ index .Values (include `n` .) }}{{ define `n` }}a{{ 1 }}{{ end }}", "a1: 1"),
        ("{{ include .Release.Name .Values.a }}", "a: {b: 1}"),
        ("{{ $_ := set .Values.a `c` .Values.b }}{{ .Values.a.c.d }}", "a: {}\nb: {d: 1}"),
        ("{{ $_ := merge .Values.a .Values.b }}{{ .Values.a.d }}", "a: {}\nb: {d: 1}"),
        ("{{ define `spare` }}{{ .Values.a }}{{ end }}", "a: 1"),
        ("{{ .Values.b }}", "a: &shared 1\nb: *shared"),
        ("{{ tpl .Values.b . }}", "a: 1\n# b: '{{ .Values.a }}'"),
        ("", "global: {a: 1}"),
        ("", "enabled: true"),
        ("", "# DEPRECATED: use b.\n# See the notes.\na: 1"),
        ("", "a: 1  # not used by the chart"),
        ("{{ if }", "a: 1"),
    ],
)
def test_silent_when_a_key_may_be_read(template, values):
    assert unused(template, values) == []


@pytest.mark.parametrize(
    "values",
    [
        "a: 1\nb: {c: 1, enabled: true}",
        "# Deprecated.\n\na: 1",
        "# Ignored if b is set.\na: 1",
        "a: deprecated",
        "a:",
    ],
)
def test_a_key_that_has_no_excuse(values):
    assert len(unused("{{ .Values.b.c }}", values)) == 1 + ("enabled" in values)


def test_a_key_that_is_unused_in_many_maps_is_one_finding():
    values = "a: {x: 1, debug: 1}\nb: {x: 1, debug: 1}\nc: {x: 1, other: 1}"
    assert unused("{{ .Values.a.x }}{{ .Values.b.x }}{{ .Values.c.x }}", values) == [
        "nothing reads a.debug, b.debug",
        "nothing reads c.other",
    ]


def test_a_long_parent_does_not_make_two_keys_alike():
    values = "overridesExporter: {x: 1, service: 1}"
    template = "{{ .Values.overridesExporter.x }}{{ .Values.overridesExporter.env }}"
    assert unused(template, values) == ["nothing reads overridesExporter.service"]


def test_a_library_template_with_a_computed_name_reads_its_callers_values():
    library = source("{{ define `lib.web` }}{{ .Values.a }}{{ end }}", name="lib")
    template = "{{ include (printf `lib.%s` .Values.kind) . }}"
    assert unused(template, "kind: web\na: 1\nb: 1", subcharts=[library]) == ["nothing reads b"]


def test_a_template_of_an_absent_dependency_may_read_any_value():
    template = "{{ if .Values.b }}{{ include `db.name` . }}{{ end }}"
    assert unused(template, "a: 1", metadata={"dependencies": [{"name": "db"}]}) == []
    assert unused(template, "a: 1") == ["nothing reads a"]


def test_keys_for_dependencies():
    dependencies = [{"name": "db", "version": "1.0.0", "condition": "useDb"}, {"name": "absent"}]
    parts = {
        "subcharts": [source("{{ .Values.size }}", name="db")],
        "metadata": {"dependencies": dependencies},
    }
    values = "useDb: true\nabsent: {a: 1}\ndb: {size: 1, colour: red, removed: null}"
    assert unused("", values, **parts) == ["nothing reads db.colour"]


def test_an_unknown_key_gets_its_line_and_spelling():
    (found,) = unknown("{{ .Values.image.tag }}", "image: {tag: a}", "image:\n  tagg: b")
    assert (found.file, found.line) == ("my.yaml", 2)
    assert found.message.endswith("did you mean image.tag?")


def test_a_key_at_the_wrong_depth():
    (found,) = unknown("{{ .Values.server.replicas }}", "", "replicas: 2")
    assert found.message.endswith("did you mean server.replicas?")


@pytest.mark.parametrize(
    "passed",
    [
        "labels: {any: thing}",
        "undocumented: 1",
        "documented: 2",
        "inSchema: 1",
        "gone: null",
        "mine: 1\nlabels: {a: '{{ .Values.mine }}'}",
    ],
)
def test_known_keys(passed):
    schema = {"values.schema.json": json.dumps({"properties": {"inSchema": {"type": "integer"}}})}
    template = "{{ toYaml .Values.labels }}{{ .Values.undocumented }}"
    assert unknown(template, "labels: {}\ndocumented: 1", passed, files=schema) == []


def misspelt(template, values, **parts):
    return findings("", "lint/misspelt-value", source=source(template, values, **parts))


RIGHT_READ = "{{ .Values.disk.enabled }}{{ .Values.disk.hosts }}" + "\n" * 200
FAR = "\n" * 20
DISK = "disk: {enabled: true, hosts: []}"


def test_a_misspelt_read_of_a_key_that_is_read_elsewhere():
    (found,) = misspelt(RIGHT_READ + "{{ if .Values.disk.enable }}{{ end }}", DISK)
    assert (found.line, found.message) == (201, "values.yaml has no disk.enable; did you mean disk.enabled?")
    (found,) = misspelt("a\n{{ .Release.namespace }}", "")
    assert (found.line, found.message) == (
        2,
        "there is no .Release.namespace; did you mean .Release.Namespace?",
    )


def test_a_misspelt_read_below_the_right_one_is_no_fallback():
    template = "{{ if .Values.disk.enabled }}" + FAR + "{{ .Values.disk.enable }}{{ end }}"
    assert [found.line for found in misspelt(template, DISK)] == [21]


def test_notes_may_warn_of_an_old_key():
    notes = {"templates/NOTES.txt": "{{ if .Values.disk.enable }}renamed{{ end }}"}
    assert misspelt(RIGHT_READ, DISK, files=notes) == []


@pytest.mark.parametrize(
    ("read", "values"),
    [
        ("{{ .Values.disk.size }}", DISK),
        ("{{ .Values.disk.host }}", DISK),
        ("{{ if .Values.disk.enable }}{{ fail `renamed` }}{{ end }}", DISK),
        ("{{ .Values.disk.enable }}", DISK + "\n# enable: true"),
        ("{{ .Values.disk.enable | default .Values.disk.enabled }}", DISK),
        (
            "{{ if hasKey .Values.disk `enable` }}" + FAR + "{{ else }}{{ .Values.disk.enabled }}{{ end }}",
            DISK,
        ),
        ("{{ if .Values.disk.enabled }}{{ else }}" + FAR + "{{ .Values.disk.enable }}{{ end }}", DISK),
        ("{{ $d := .Values.disk.enabled }}" + FAR + "{{ .Values.disk.enable | default $d }}", DISK),
        ("{{ .Values.disk.enable }}" + FAR + "{{ coalesce .Values.disk.enable .Values.disk.enabled }}", DISK),
        ("{{/* .Release.namespace */}}{{ .Release.Time }}", DISK),
    ],
)
def test_a_key_that_is_meant_to_be_absent(read, values):
    assert misspelt(RIGHT_READ + read, values) == []
