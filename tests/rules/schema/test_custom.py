import pytest

from harness.model import format_path
from tests.custom_resources import crd, refusals, ruled, stream, widget
from tests.real_server import verdict
from tests.support import findings, manifests

STRING = "{type: string}"
OBJECT = "{type: object, properties: {a: {type: string}}}"
KEYED = """{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, p], items:
  {type: object, required: [k], properties: {k: {type: integer}, p: {type: string, default: x}}}}"""
EMBEDDED = "{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}"
EITHER = """{type: object, properties: {a: {type: integer}, b: {type: integer}},
  %s: [{required: [a]}, {required: [b]}]}"""
OPEN = "x-kubernetes-preserve-unknown-fields: true"

# The rule, a schema, a value that it refuses, and a near miss.
CASES = [
    ("type", STRING, "1", "'1'"),
    ("type", "{type: integer}", "1.5", "1.0"),
    ("type", "{type: integer}", "9223372036854775808", "9223372036854775807"),
    ("type", "{type: number}", "'1'", "1"),
    ("type", "{type: boolean}", "'true'", "on"),
    ("type", "{type: integer}", "true", "null"),
    ("type", OBJECT, "[]", "{}"),
    ("type", "{type: array, items: {type: string}}", "{a: b}", "[a]"),
    ("type", "{type: array, items: {type: string}}", "[null]", "[]"),
    ("type", "{type: array, items: {type: string, nullable: true}}", "[1]", "[null]"),
    ("type", "{type: array, items: {type: string, default: a}}", "[1]", "[null]"),
    ("type", "{x-kubernetes-int-or-string: true}", "true", "50%"),
    ("type", "{type: array, items: {x-kubernetes-int-or-string: true}}", "[null]", "[1, a]"),
    ("type", "{type: object, additionalProperties: {type: string}}", "{a: 1}", "{a: null}"),
    ("type", EMBEDDED, "{apiVersion: v1, kind: A, metadata: {labels: {a: 1}}}", "{apiVersion: v1, kind: A}"),
    (
        "format",
        EMBEDDED,
        "{apiVersion: v1, kind: A, metadata: {finalizers: [a b]}}",
        "{apiVersion: v1, kind: A, metadata: {finalizers: [a]}}",
    ),
    (
        "format",
        EMBEDDED,
        "{apiVersion: v1, kind: A, metadata: {generateName: a/}}",
        "{apiVersion: v1, kind: A, metadata: {generateName: .}}",
    ),
    ("unknown-field", OBJECT, "{b: null}", "{a: null}"),
    ("unknown-field", "{type: object}", "{a: 1}", "{}"),
    ("unknown-field", f"{{type: object, {OPEN}, properties: {{o: {OBJECT}}}}}", "{o: {b: 1}}", "{p: {b: 1}}"),
    (
        "unknown-field",
        f"{{type: array, {OPEN}, items: {{type: object, properties: {{o: {OBJECT}}}}}}}",
        "[{o: {b: 1}}]",
        "[{p: 1}]",
    ),
    ("unknown-field", "{type: object, additionalProperties: true}", "{a: {b: 1}}", "{a: 1}"),
    (
        "unknown-field",
        EMBEDDED,
        "{apiVersion: v1, kind: A, metadata: {nam: a}}",
        "{apiVersion: v1, kind: A, b: 1}",
    ),
    ("required", "{type: object, required: [a], properties: {a: {type: string}}}", "{a: null}", "{a: ''}"),
    (
        "required",
        "{type: object, required: [a], properties: {a: {type: string, nullable: true}}}",
        "{}",
        "{a: null}",
    ),
    (
        "required",
        "{type: object, required: [a, b], properties: {a: {type: string, default: x}, b: {type: string}}}",
        "{a: x}",
        "{b: x}",
    ),
    ("required", EMBEDDED, "{kind: A}", "{apiVersion: a/v1, kind: A}"),
    ("format", EMBEDDED, "{apiVersion: a/b/c, kind: A}", "{apiVersion: a/b, kind: A}"),
    ("format", EMBEDDED, "{apiVersion: v1, kind: A_B}", "{apiVersion: v1, kind: A-B}"),
    ("constraint", "{type: string, enum: [A, B]}", "a", "A"),
    ("constraint", "{type: string, nullable: true, enum: [A, null]}", "null", "A"),
    ("constraint", "{type: number, minimum: 1.5}", "1.25", "1"),
    ("constraint", "{type: number, multipleOf: 0.5}", "1", "1.5"),
    ("type", "{type: string, format: date}", "1", "[]"),
    ("type", f"{{{OPEN}, format: uri}}", "1", "/a"),
    (
        "format",
        EMBEDDED,
        "{apiVersion: v1, kind: A, metadata: {name: a/b}}",
        "{apiVersion: v1, kind: A, metadata: {name: A}}",
    ),
    (
        "format",
        EMBEDDED,
        "{apiVersion: v1, kind: A, metadata: {labels: {a: +}}}",
        "{apiVersion: v1, kind: A, metadata: {annotations: {a: +}}}",
    ),
    ("constraint", "{type: integer, minimum: 1}", "0", "1"),
    ("constraint", "{type: number, maximum: 1, exclusiveMaximum: true}", "1", "0.99"),
    ("constraint", "{type: number, multipleOf: 0.1}", "0.35", "0.3"),
    ("constraint", "{type: integer, multipleOf: 5}", "7", "-10"),
    ("constraint", "{type: string, maxLength: 2}", "abc", "éé"),
    ("constraint", "{type: string, minLength: 1}", "''", "' '"),
    ("constraint", "{type: string, pattern: '^a$'}", '"a\\n"', "a"),
    ("constraint", "{type: string, pattern: '\\d'}", "\N{ARABIC-INDIC DIGIT ONE}", "a1b"),
    ("constraint", "{type: string, pattern: '^[[:alpha:]]\\pL\\z'}", "a1", "aé"),
    ("constraint", "{type: string, pattern: '^(a+)+$'}", "a" * 200 + "b", "a" * 200),
    ("constraint", "{type: array, items: {type: string}, minItems: 1}", "[]", "[a]"),
    (
        "constraint",
        "{type: object, additionalProperties: {type: string}, maxProperties: 1}",
        "{a: b, c: d}",
        "{a: b, c: null}",
    ),
    ("constraint", "{type: object, additionalProperties: false}", "{a: b}", "{}"),
    (
        "constraint",
        "{type: array, items: {type: string}, x-kubernetes-list-type: set}",
        "[a, b, a]",
        "[a, A]",
    ),
    ("constraint", KEYED, "[{k: 1}, {k: 1, p: x}]", "[{k: 1}, {k: 1, p: z}]"),
    ("constraint", EITHER % "oneOf", "{a: 1, b: 1}", "{a: 1}"),
    ("constraint", EITHER % "anyOf", "{}", "{a: 1, b: 1}"),
    ("required", EITHER % "allOf", "{a: 1}", "{a: 1, b: 1}"),
    ("constraint", "{type: string, not: {enum: [a]}}", "a", "b"),
    (
        "constraint",
        "{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '%$'}",
        "a",
        "1",
    ),
]


@pytest.mark.parametrize(("rule", "schema", "bad", "good"), CASES)
def test_agrees_with_the_server(rule, schema, bad, good):
    assert refusals(stream(crd(schema), widget(bad))) == [f"schema/{rule}"]
    assert refusals(stream(crd(schema), widget(good))) == []


def test_status_is_dropped_before_validation_when_it_is_a_subresource():
    root = {
        "properties": {
            "status": {"type": "object", "required": ["a"], "properties": {"a": {"type": "string"}}}
        }
    }
    body = widget("null", status={})
    del body["spec"]
    assert refusals(stream(crd(STRING, root=root), body)) == ["schema/required"]
    assert refusals(stream(crd(STRING, root=root, version={"subresources": {"status": {}}}), body)) == []


def test_the_scale_subresource_needs_replicas_that_are_not_negative():
    scale = {"scale": {"specReplicasPath": ".spec.n", "statusReplicasPath": ".status.n"}}
    definition = crd("{type: object, properties: {'n': {type: integer}}}", version={"subresources": scale})
    assert refusals(stream(definition, widget("{'n': -1}"))) == ["schema/constraint"]
    assert refusals(stream(definition, widget("{'n': 0}"))) == []


def test_a_schema_may_constrain_the_name():
    definition = crd(
        STRING,
        root={
            "properties": {
                "spec": {"type": "string"},
                "metadata": {"type": "object", "properties": {"name": {"type": "string", "maxLength": 1}}},
            }
        },
    )
    assert refusals(stream(definition, widget("a", metadata={"name": "ww"}))) == ["schema/constraint"]
    assert refusals(stream(definition, widget("a", metadata={"name": "w", "labels": {"a": "b"}}))) == []


def test_reports_every_fault_with_its_path_and_a_guess():
    schema = f"""{{type: object, required: [size],
      properties: {{size: {STRING}, tls: {OBJECT}, mode: {{type: string, enum: [Fast]}}}}}}"""
    found = findings(stream(crd(schema), widget("{sise: x, a: x, tls: {}, mode: fast}")), "schema/")
    assert {format_path(finding.path): finding.message for finding in found} == {
        "spec.sise": "unknown field 'sise' in Widget; did you mean 'size'?",
        "spec.a": "unknown field 'a' in Widget; it belongs under spec.tls",
        "spec.size": "the required field 'size' is missing",
        "spec.mode": """the value must be one of "Fast"; did you mean 'Fast'?""",
    }


def test_no_message_quotes_a_string():
    rule = {"rule": "self == 'a'", "messageExpression": "'not ' + self"}
    for schema in (
        "{type: string, pattern: '^a', format: uuid, enum: [a]}",
        ruled("{type: string, maxLength: 9}", rule),
    ):
        found = findings(stream(crd(schema), widget("hunter2")), "schema/")
        assert found
        assert "hunter2" not in repr(found)


def test_where_the_crd_comes_from_decides_the_severity():
    (definition,) = manifests(stream(crd(STRING)))
    text = stream(widget("1"))
    (sure,) = findings(text, "schema/", cluster={"crds": (definition,)})
    (unsure,) = findings(text, "schema/", repository_crds={("example.com", "Widget"): definition})
    assert (sure.severity, unsure.severity) == ("error", "warning")
    assert findings(text, "schema/") == []


def test_the_releases_own_crd_wins_over_the_clusters():
    cluster = {"crds": manifests(stream(crd(STRING)))}
    assert findings(stream(crd("{type: integer}"), widget("1")), "schema/", cluster=cluster) == []


@pytest.mark.parametrize(
    ("preserves", "expected"), [("", []), ("preserveUnknownFields: false", ["schema/unknown-field"])]
)
def test_a_v1beta1_crd_prunes_only_when_it_says_so(preserves, expected):
    text = f"""
    apiVersion: apiextensions.k8s.io/v1beta1
    kind: CustomResourceDefinition
    metadata: {{name: widgets.example.com}}
    spec:
      group: example.com
      version: v1
      names: {{plural: widgets, kind: Widget}}
      validation: {{openAPIV3Schema: {{type: object, properties: {{spec: {OBJECT}}}}}}}
      {preserves}
    ---
    {stream(widget("{b: 1}"))}
    """
    assert [finding.rule for finding in findings(text, "schema/", "1.21")] == expected


@pytest.mark.parametrize(("version", "expected"), [("1.29", ["schema/constraint"]), ("1.34", [])])
def test_an_upgrade_may_keep_a_value_that_a_new_schema_refuses(version, expected):
    fields = "{type: object, properties: {a: {type: string%s}, b: {type: integer}}}"
    previous = stream(crd(fields % ""), widget("{a: long, b: 1}"))
    tightened = crd(fields % ", maxLength: 1")
    kept = findings(stream(tightened, widget("{a: long, b: 2}")), "schema/", version, previous=previous)
    assert [finding.rule for finding in kept if finding.severity == "error"] == expected
    assert len(kept) == 1
    (changed,) = findings(
        stream(tightened, widget("{a: longer, b: 1}")), "schema/", version, previous=previous
    )
    assert changed.severity == "error"


def test_defaults_that_multiply_are_given_up_on():
    schema = {"type": "string"}
    for _ in range(12):
        schema = {"type": "array", "default": [None] * 10, "items": schema}
    (finding,) = findings(stream(crd(schema), widget("null")), "schema/")
    assert (finding.rule, finding.severity) == ("schema/unchecked", "warning")


def test_a_pattern_that_would_backtrack_is_matched_in_linear_time():
    assert refusals(stream(crd("{type: string, pattern: '^(a+)+$'}"), widget("a" * 5000 + "b"))) == [
        "schema/constraint"
    ]


def test_a_pattern_that_would_take_long_is_reported_as_unchecked():
    text = stream(crd("{type: string, pattern: '(a?){1000}b'}"), widget("a" * 200_000))
    (finding,) = findings(text, "schema/")
    assert (finding.rule, "costs too much" in finding.message) == ("schema/unchecked", True)


@pytest.mark.parametrize(
    ("schema", "resource", "older", "newer"),
    [
        (STRING, widget("a", metadata={"name": "w", "Name": "w"}), "1.24", "1.29"),
        (EMBEDDED, widget("{apiVersion: v1, kind: Pod, metadata: {type: a}}"), "1.24", "1.29"),
        (KEYED, widget("[{k: 1}, {k: 1}]"), "1.17", "1.24"),
    ],
    ids=["unknown metadata", "unknown embedded metadata", "repeated keys"],
)
def test_what_only_newer_servers_refuse_is_a_warning_before(schema, resource, older, newer):
    bodies = [crd(schema), resource]
    for version, severity in (older, "warning"), (newer, "error"):
        (finding,) = findings(stream(*bodies), "schema/", version)
        assert finding.severity == severity
        assert verdict(bodies, version).accepted == (severity == "warning")


@pytest.mark.parametrize(("prefix", "rules"), [("web", []), ("webs", ["schema/cel"])])
def test_a_rule_sees_the_generated_name(prefix, rules):
    definition = crd(STRING, root={"x-kubernetes-validations": [{"rule": "self.metadata.name.size() <= 8"}]})
    assert refusals(stream(definition, widget("a", metadata={"generateName": prefix}))) == rules
