import pytest

from harness.unittest.assertions import SnapshotTaker, check_error, check_output
from harness.unittest.documents import documents_of
from harness.unittest.helm_errors import RenderError
from tests.unittest.suites import read_suites

OUTPUTS = {
    "a.yaml": """
apiVersion: v1
kind: Pod
metadata: {name: a, labels: {x: "1", y: yes}}
int: 2
whole: 2.0
half: 0.5
zero: 0
nothing: null
text: "\\none  \\ntwo"
secret: aGk=
list: [{a: 1, b: 2}, {a: 1}, x, x]
pair: [1, 2]
other: [3, 4]
""",
    "two.yaml": "---\napiVersion: v1\nkind: Pod\n---\n# none\n--- apiVersion: v1\nkind: Secret\n",
    "empty.yaml": "\n",
    "NOTES.txt": "\nhello  \nworld\n",
}
RENDERED = {(name := f"web/templates/{file}"): documents_of(name, text) for file, text in OUTPUTS.items()}


def assertion(text):
    [suite] = read_suites(f"templates: [a.yaml]\ntests: [{{it: x, asserts: [{{{text}}}]}}]")
    return suite.tests[0].assertions[0]


def passes(text, stored=None):
    return check_output(assertion(text), RENDERED, SnapshotTaker(stored or {}, updating=False)) == []


@pytest.mark.parametrize(
    ("form", "right", "wrong"),
    [
        ("equal: {path: int, value: %s}", "2", "'2'"),
        ("equal: {path: whole, value: %s}", "2", "2.0"),
        ("equal: {path: zero, value: %s}", "0", "false"),
        ("equal: {path: metadata.labels, value: {x: '1', y: %s}}", "yes", "true"),
        ("equal: {path: text, value: %s}", '"one\\ntwo"', '"one two"'),
        ("equal: {path: secret, decodeBase64: true, value: %s}", "hi", "aGk="),
        ("equal: {Path: %s, VALUE: null}", "nothing", "absent"),
        ("matchRegex: {path: text, pattern: %s}", "'(?m)^two$'", "'^two$'"),
        ("contains: {path: list, content: %s}", "{a: 1}", "{b: 2}"),
        ("contains: {path: list, content: {a: 1}, any: true, count: %s}", 2, 1),
        ("isSubset: {path: metadata, content: %s}", "{name: a}", "{labels: {x: '1'}}"),
        ("exists: {path: %s}", "nothing", "absent"),
        ("isNotNull: {path: %s}", "nothing", "absent"),
        ("isEmpty: {path: %s}", "zero", "half"),
        ("isNullOrEmpty: {path: %s}", "nothing", "absent"),
        ("isType: {path: half, type: %s}", "float64", "int"),
        ("isType: {path: list, type: %s}", "'[]interface {}'", "list"),
        ("isKind: {of: %s}", "Pod", "pod"),
        ("isAPIVersion: {of: %s}", "v1", "v2"),
        ("greaterOrEqual: {path: int, value: %s}", 2, 3),
        ("lessOrEqual: {path: half, value: %s}", 0.5, 0.4),
        ("lengthEqual: {path: list, count: %s}", 4, 3),
        ("lengthEqual: {paths: [pair, %s]}", "other", "list"),
        ("template: two.yaml, hasDocuments: {count: %s}", 2, 3),
        ("template: two.yaml, documentIndex: 0, hasDocuments: {count: 1, filterAware: %s}", "true", "false"),
        ("template: two.yaml, containsDocument: {kind: Secret, apiVersion: v1, any: %s}", "true", "false"),
        ("containsDocument: {kind: Pod, apiVersion: v1, name: %s}", "a", "b"),
        ("template: two.yaml, documentIndex: %s, isKind: {of: Secret}", 1, 0),
        ("template: two.yaml, documentSelector: {path: kind, value: %s}, isKind: {of: Pod}", "Pod", "Secret"),
        ("template: NOTES.txt, equalRaw: {value: %s}", '"hello\\nworld\\n"', "hello"),
        ("template: NOTES.txt, matchRegexRaw: {pattern: %s}", "^hello", "^world"),
        ("template: %s, isKind: {of: Pod}", "a.yaml", "empty.yaml"),
    ],
)
def test_an_assertion_and_its_negation(form, right, wrong):
    verdicts = [
        passes(negation + form % value) for value in (right, wrong) for negation in ("", "not: true, ")
    ]
    assert verdicts == [True, False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "matchRegex: {path: int, pattern: x}",
        "matchRegex: {path: text, pattern: '(?=x)'}",
        "matchRegex: {path: text}",
        "contains: {path: metadata, content: x}",
        "isSubset: {path: list, content: {a: 1}}",
        "lessOrEqual: {path: int, value: 2.5}",
        "lengthEqual: {path: list}",
        "exists: {path: 'a[b'}",
        "equal: {path: text, value: x, decodeBase64: true}",
        "template: absent.yaml, hasDocuments: {count: 0}",
        "documentIndex: 1, isKind: {of: Pod}",
        "documentSelector: {path: kind, value: Job}, isKind: {of: Pod}",
        "template: two.yaml, documentSelector: {path: kind}, isAPIVersion: {of: v1}",
    ],
)
def test_what_cannot_be_tested_fails_even_when_negated(text):
    assert not passes(text) and not passes(f"not: true, {text}")


def test_snapshots_are_numbered_and_compared_by_content():
    text = "matchSnapshot: {path: \"['pair', 'int']\"}"
    assert passes(text, {1: "[1, 2]\n", 2: "2\n"})
    assert not passes(text, {1: "- 1\n- 2\n", 2: '"2"\n'})
    assert passes("matchSnapshot: {path: kind, matchRegex: {pattern: Pod}}", {1: "Job\n"})
    assert not passes("matchSnapshot: {path: kind, notMatchRegex: {pattern: Pod}}")


FAIL = "execution error at (web/templates/a.yaml:3:4): set a (or b)"
NIL_IN_HELM_4 = 'web/templates/a.yaml:1:5\n  executing "web/templates/a.yaml" at <.a.b>:\n    nil pointer'


@pytest.mark.parametrize(
    ("error", "text", "expected"),
    [
        (FAIL, "failedTemplate: {}", True),
        (FAIL, "failedTemplate: {errorMessage: set a (or b)}", True),
        (FAIL, "failedTemplate: {errorMessage: set a}", False),
        (FAIL, "failedTemplate: {errorPattern: '^set [ab]'}", True),
        (FAIL, "failedTemplate: {errorPattern: 'a (or'}", True),
        (FAIL, "failedTemplate: {errorPattern: execution}", False),
        (FAIL, "template: two.yaml, failedTemplate: {}", False),
        (FAIL, "notFailedTemplate: {}", False),
        (FAIL, "notExists: {path: a}", False),
        (NIL_IN_HELM_4, "failedTemplate: {errorMessage: nil pointer}", True),
        (
            "values don't meet the schema:\nweb:\n- bad",
            'failedTemplate: {errorPattern: "(?s)meet.*bad\\n"}',
            True,
        ),
    ],
)
def test_a_failed_render(error, text, expected):
    assert (check_error(assertion(text), RenderError.parse(error)) == []) is expected


def test_a_render_that_succeeds_is_no_failed_template():
    assert not passes("failedTemplate: {}") and passes("notFailedTemplate: {}")
