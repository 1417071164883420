import pytest

from harness.gocompat.yaml import load
from harness.model.paths import merged
from tests.custom_resources import crd, refusals, ruled, stream
from tests.support import findings

STRING = "{type: string}"
V1 = crd(STRING)["spec"]["versions"][0]
HOOK = "{conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [%s], clientConfig: {%s}}}}"
SERVICE = "service: {name: a, namespace: b, %s}"
COLUMN = "{additionalPrinterColumns: [{%s}]}"
SCALE = "{subresources: {scale: {specReplicasPath: %s, statusReplicasPath: .status.n}}}"
KEYED = """{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [%s],
  items: {type: object, required: [k], properties: {k: %s, p: {type: string}}}}"""
SET = "{type: array, x-kubernetes-list-type: set, items: {%s}}"
OPEN = "x-kubernetes-preserve-unknown-fields: true"
EITHER = "anyOf: [{type: integer}, {type: string}]"


def check(rule, bad, good, version="1.34"):
    assert refusals(stream(bad), version) == [rule]
    assert refusals(stream(good), version) == []


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("{scope: namespaced}", "{scope: Cluster}"),
        ("{scope: null}", "{}"),
        ("{names: {plural: gadgets}}", "{names: {singular: gadget}}"),
        ("{names: {kind: null}}", "{names: {kind: widget}}"),
        ("{names: {kind: Wid_get}}", "{names: {kind: Wid-get}}"),
        ("{names: {singular: Widget}}", "{names: {singular: ''}}"),
        ("{names: {listKind: Widget}}", "{names: {listKind: Widgets}}"),
        ("{names: {shortNames: [W]}}", "{names: {shortNames: [w, w]}}"),
        ("{names: {categories: [1a]}}", "{names: {categories: [all]}}"),
        ("{preserveUnknownFields: true}", "{preserveUnknownFields: false}"),
        ("{versions: []}", "{}"),
        ("{conversion: {}}", "{conversion: {strategy: None}}"),
        (
            "{conversion: {strategy: None, webhook: {conversionReviewVersions: [v1]}}}",
            "{conversion: {strategy: None, webhook: {}}}",
        ),
        (HOOK % ("v2", "url: 'https://a'"), HOOK % ("v2, v1beta1", "url: 'https://a'")),
        (HOOK % ("v1, v1", "url: 'https://a'"), HOOK % ("v1", "url: 'https://a:1/b'")),
        (HOOK % ("v1", "url: 'http://a'"), HOOK % ("v1", "url: 'https://a?'")),
        (HOOK % ("v1", ""), HOOK % ("v1", SERVICE % "port: 1")),
        (HOOK % ("v1", SERVICE % "port: 0"), HOOK % ("v1", "caBundle: Cg==, " + SERVICE % "")),
        (HOOK % ("v1", SERVICE % "path: convert"), HOOK % ("v1", SERVICE % "path: /convert/")),
        (HOOK % ("v1", "service: {name: a}"), HOOK % ("v1", SERVICE % "path: /")),
    ],
)
def test_spec(bad, good):
    check("api/crd", *(merged(crd(STRING), {"spec": load(text)}) for text in (bad, good)))


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("{name: V1}", "{name: one}"),
        ("{storage: false}", "{served: false}"),
        ("{schema: {}}", f"{{schema: {{openAPIV3Schema: {{{OPEN}}}}}}}"),
        ("{deprecationWarning: old}", "{deprecationWarning: old, deprecated: true}"),
        (COLUMN % "name: a, type: int, jsonPath: .a", COLUMN % "name: a, type: date, jsonPath: .a"),
        (COLUMN % "name: a, type: string, jsonPath: a", COLUMN % "name: a, type: string, jsonPath: '.a['"),
        (COLUMN % "type: string, jsonPath: .a", COLUMN % "name: a, type: string, jsonPath: .a, format: byte"),
        (SCALE % ".n", SCALE % ".spec.n"),
        ("{selectableFields: [{jsonPath: .other}]}", "{selectableFields: [{jsonPath: .spec}]}"),
    ],
)
def test_version(bad, good):
    check("api/crd", *(crd(STRING, version=load(text)) for text in (bad, good)))


def test_versions_have_their_own_names_and_one_is_stored():
    second = {**V1, "name": "v2", "storage": False}
    check("api/crd", crd(STRING, versions=[V1, {**second, "name": "v1"}]), crd(STRING, versions=[V1, second]))
    assert refusals(stream(crd(STRING, versions=[V1, {**second, "storage": True}]))) == ["api/crd"]


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        (("example", None), ("a.b", None)),
        (("a.k8s.io", None), ("a.x-k8s.io", None)),
        (("a.k8s.io", "yes"), ("a.k8s.io", "unapproved, experimental")),
        (("kubernetes.io", "/pull/1"), ("kubernetes.io", "https://example.com/pull/1")),
    ],
)
def test_group(bad, good):
    def in_group(group, approval):
        annotations = approval and {"api-approved.kubernetes.io": approval}
        return {
            **crd(STRING, group=group),
            "metadata": {"name": f"widgets.{group}", "annotations": annotations},
        }

    check("api/crd", in_group(*bad), in_group(*good))


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("{}", f"{{{OPEN}}}"),
        ("{description: a}", "{x-kubernetes-int-or-string: true}"),
        ("{type: int}", "{type: integer, format: any}"),
        ("{type: 'null'}", "{type: string, nullable: true}"),
        ("{type: array}", "{type: array, items: {type: string, examples: [not strict here]}}"),
        ("{type: array, items: [{type: string}]}", "{type: string, items: {type: string}}"),
        ("{type: array, items: {type: string}, uniqueItems: true}", "{type: string, uniqueItems: false}"),
        ("{type: object, additionalProperties: {}}", "{type: object, additionalProperties: true}"),
        (
            f"{{type: object, properties: {{a: {STRING}}}, additionalProperties: false}}",
            f"{{type: object, properties: {{a: {STRING}}}, additionalProperties: true}}",
        ),
        ("{type: object, properties: {a: null}}", "{type: object, properties: {}}"),
        ("{type: object, $ref: '#/a'}", "{type: object, title: a, example: 1}"),
        (f"{{type: object, patternProperties: {{a: {STRING}}}}}", "{type: object, patternProperties: {}}"),
        ("{type: object, $schema: a}", "{type: object, definitions: {}}"),
        (
            "{type: object, x-kubernetes-preserve-unknown-fields: false}",
            "{type: object, x-kubernetes-int-or-string: false}",
        ),
        ("{type: string, pattern: '(?!a)'}", "{type: string, pattern: '(?i)(?P<a>b)'}"),
        (r"{type: string, pattern: '(a)\1'}", r"{type: string, pattern: '\Q(\E\_'}"),
        (r"{type: string, pattern: '\C'}", r"{type: string, pattern: '\\C'}"),
        ("{type: string, pattern: 'a{1001}'}", "{type: string, pattern: '\\pL{1000}'}"),
        ("{type: string, x-kubernetes-map-type: atomic}", "{type: object, x-kubernetes-map-type: granular}"),
        ("{type: string, x-kubernetes-list-type: atomic}", SET % "type: string"),
        (SET % "type: object", SET % "type: object, x-kubernetes-map-type: atomic"),
        (SET % "type: string, nullable: true", SET % "type: array, items: {type: string}"),
        (KEYED % ("", STRING), KEYED % ("k", STRING)),
        (KEYED % ("k, p", STRING), KEYED % ("k", "{type: integer}")),
        (KEYED % ("z", STRING), KEYED % ("k", "{x-kubernetes-int-or-string: true}")),
        (KEYED % ("k", "{type: object}"), KEYED % ("k", "{type: boolean}")),
        (KEYED % ("k", "{type: string, nullable: true}"), KEYED % ("k", "{type: string, nullable: false}")),
        (
            "{type: object, x-kubernetes-embedded-resource: true}",
            f"{{type: object, x-kubernetes-embedded-resource: true, {OPEN}}}",
        ),
        (f"{{x-kubernetes-int-or-string: true, {OPEN}}}", f"{{x-kubernetes-int-or-string: true, {EITHER}}}"),
        (
            "{type: string, anyOf: [{type: string}]}",
            f"{{x-kubernetes-int-or-string: true, allOf: [{{{EITHER}}}]}}",
        ),
        ("{type: string, oneOf: [{description: a}]}", "{type: string, oneOf: [{format: ipv4}]}"),
        ("{type: string, not: {default: a}}", "{type: object, not: {properties: {a: {minimum: 1}}}}"),
        ("{type: object, not: {additionalProperties: true}}", "{type: object, not: {nullable: false}}"),
        ("{type: integer, format: int32, default: a}", "{x-kubernetes-int-or-string: true, default: 0.5}"),
        ("{type: string, default: 1}", "{type: string, default: null}"),
        ("{type: string, enum: [a], default: b}", "{type: string, enum: [a, 1], default: a}"),
        ("{type: object, default: {a: 1}}", f"{{type: object, default: {{a: 1}}, {OPEN}}}"),
        (
            "{type: object, required: [a], default: {}, properties: {a: {type: string, default: b}}}",
            "{type: object, additionalProperties: {type: string, default: 1}}",
        ),
        (
            "{type: integer, default: 0, x-kubernetes-validations: [{rule: self > 0}]}",
            SET % "type: string, default: a",
        ),
    ],
)
def test_schema(bad, good):
    check("api/crd-schema", crd(bad), crd(good))


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("{type: string}", "{description: a}"),
        ("{nullable: true}", "{required: [spec]}"),
        ("{properties: {kind: {type: integer}}}", "{properties: {kind: {type: string, enum: [Widget]}}}"),
        ("{properties: {kind: {type: string, default: Widget}}}", "{title: a}"),
        ("{default: {}}", "{default: {apiVersion: example.com/v1, kind: Widget}}"),
        (
            "{properties: {metadata: {type: object, description: a}}}",
            "{properties: {metadata: {type: object}}}",
        ),
        (
            "{properties: {metadata: {type: object, properties: {namespace: {type: string}}}}}",
            "{properties: {metadata: {type: object, properties: {name: {type: string}}}}}",
        ),
        (
            "{anyOf: [{properties: {other: {minLength: 1}}}]}",
            "{anyOf: [{properties: {spec: {minLength: 1}}}]}",
        ),
        ("{additionalProperties: true}", f"{{{OPEN}}}"),
    ],
)
def test_root(bad, good):
    check("api/crd-schema", crd(STRING, root=load(bad)), crd(STRING, root=load(good)))


def test_the_status_subresource_limits_the_root():
    root = {"anyOf": [{"required": ["spec"]}]}
    check(
        "api/crd-schema",
        crd(STRING, root=root, version={"subresources": {"status": {}}}),
        crd(STRING, root=root),
    )


FIELDS = f"""{{type: object, properties: {{i: {{type: integer}}, s: {{type: string, maxLength: 9}},
  free: {{{OPEN}}}, namespace: {{type: integer}},
  long: {{type: array, items: {{type: string}}}}, numbers: {{type: array, items: {{type: integer}}}},
  few: {{type: array, maxItems: 9, items: {{type: object, properties: {{a: {{type: integer}}}}}}}}}}}}"""


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("self.i >", "self.i > 0"),
        (" ", "true"),
        ("self.i", "self.i in [1, 2]"),
        ("self.j > 0", "self.few.all(x, x.a > 0)"),
        ("self.few.all(x, x.b > 0)", "self.few.map(x, x.a).all(a, a > 0)"),
        ("self.few.filter(x, true)[0].b > 0", "self.few.filter(x, true)[0].a > 0"),
        ("has(self.free)", "has(self.s)"),
        ("has(self)", "has(self.i)"),
        ("self.s != null", "self.few[0] != null"),
        ("self.i in [1, 'a']", "'%d %s'.format([1, 'a']) != ''"),
        ("self.s + string(self.i) == 'a'", "self.s + self.s == 'a'"),
        ("['a', 'b'].join() == 'a'", "self.s.split(',').all(x, x.matches('^a'))"),
        ("self.long.isSorted()", "self.numbers.isSorted()"),
        ("self.long.all(x, isIP(x))", "isIP(self.long[0])"),
        ("sets.contains(self.long, self.long)", "sets.contains(self.long, ['a'])"),
        (
            {"rule": "true", "messageExpression": "'is ' + string(self.i)"},
            {"rule": "true", "messageExpression": "'is %d'.format([self.i])"},
        ),
        ({"rule": "true", "messageExpression": " "}, {"rule": "true", "messageExpression": ""}),
        ("self.s == 1", "self.s == string(1)"),
        ("null.size() > 0", "null.getHours() > 0"),
        ("self.i == 1.0", "self.i < 1.5"),
        ("i > 0", "type(self.i) == int"),
        ("self.s.length() > 0", "self.s.size() > 0"),
        ("self.i.startsWith('a')", "dyn(self.i).startsWith('a')"),
        ("self.s.all(c, true)", "self.s.split('').all(c, true)"),
        ("self.s.matches('(')", "self.s.matches('[(]')"),
        ("duration(self.s) > duration('1d')", "duration(self.s) > duration('24h')"),
        ("self.long.all(x, x.contains('a'))", "self.long.all(x, x == 'a')"),
        ("self.long.all(x, x.matches('^a'))", "self.s.matches('^a')"),
        ("self.numbers.all(x, self.numbers.exists_one(y, x == y))", "self.numbers.all(x, x > 0)"),
        ("self.few.sortBy(x, x.a)[0].a > 0", "self.few.all(at, x, x.a > at)"),
        ({"rule": "true &&\ntrue"}, {"rule": "true &&\ntrue", "message": "a"}),
        ({"rule": "true", "message": "a\nb"}, {"rule": "true\n", "message": "a\n"}),
        ({"rule": "true", "messageExpression": "self.i"}, {"rule": "true", "messageExpression": "self.s"}),
        ({"rule": "true", "reason": "Invalid"}, {"rule": "true", "reason": "FieldValueForbidden"}),
        ({"rule": "true", "fieldPath": ".j"}, {"rule": "true", "fieldPath": "['i']"}),
        (
            {"rule": "true", "optionalOldSelf": True},
            {"rule": "oldSelf.?i.hasValue()", "optionalOldSelf": True},
        ),
    ],
)
def test_rule(bad, good):
    check("api/crd-cel", crd(ruled(FIELDS, bad)), crd(ruled(FIELDS, good)))


def test_a_rule_costs_as_often_as_its_value_can_occur():
    items = {"type": "array", "items": ruled("{type: string, maxLength: 99}", "self.matches('^[a-z]+$')")}
    check("api/crd-cel", crd(items), crd({**items, "maxItems": 999}))


def test_a_rule_needs_a_schema_with_a_type():
    check("api/crd-cel", crd(ruled(f"{{{OPEN}}}", "true")), crd(ruled(f"{{type: object, {OPEN}}}", "true")))


def test_a_default_is_its_own_old_self():
    schema = "{type: string, default: a}"
    check("api/crd-schema", crd(ruled(schema, "self != oldSelf")), crd(ruled(schema, "self == oldSelf")))


def test_old_self_needs_a_list_with_keys():
    items = ruled("{type: object, required: [k], properties: {k: {type: integer}}}", "self.k == oldSelf.k")
    plain = {"type": "array", "maxItems": 9, "items": items}
    keyed = {**plain, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["k"]}
    check("api/crd-cel", crd(plain), crd(keyed))


@pytest.mark.parametrize(
    "rule",
    [
        "isIP(self.s)",
        "sets.contains([1], [1])",
        "self.few.all(at, x, true)",
        "self.few.first().hasValue()",
        "self.namespace > 0",
    ],
)
def test_a_function_of_a_later_version(rule):
    text = stream(crd(ruled(FIELDS, rule)))
    assert [refusals(text, version) for version in ("1.24", "1.29", "1.34")] == [[], ["api/crd-cel"], []]


def test_a_version_that_we_have_not_compared_may_have_more_functions():
    assert findings(stream(crd(ruled(FIELDS, "self.s.isNew()"))), "api/", "1.37") == []


def test_a_wrong_type_is_reported_once():
    assert refusals(stream(crd("{type: [string, 'null']}"))) == ["schema/type"]


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("{version: null}", "{}"),
        ("{versions: [{name: v2, storage: true}]}", "{versions: [{name: v1, storage: true}]}"),
        ("{preserveUnknownFields: false}", "{validation: {openAPIV3Schema: {properties: {a: {}}}}}"),
        (
            "{validation: {openAPIV3Schema: {type: object, properties: {a: {type: string, default: b}}}}}",
            "{}",
        ),
        (
            "{additionalPrinterColumns: [{name: a, type: string}]}",
            "{additionalPrinterColumns: [{name: a, type: string, JSONPath: .a}]}",
        ),
    ],
)
def test_v1beta1(bad, good):
    def errors(change):
        legacy = {
            "apiVersion": "apiextensions.k8s.io/v1beta1",
            "spec": {"version": "v1", "versions": None, "scope": None},
        }
        body = merged(merged(crd(STRING), legacy), {"spec": load(change)})
        return findings(stream(body), "api/crd", "1.21")

    assert errors(bad)
    assert not errors(good)
