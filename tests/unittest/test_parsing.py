import pytest

from harness.model import HarnessError
from tests.unittest.suites import read_suites

ASSERTS = "asserts: [{isKind: {of: Pod}}]"


def test_a_test_inherits_from_its_suite():
    [suite] = read_suites(f"""
        release: {{name: a, namespace: b, upgrade: yes}}
        chart: {{appVersion: 1.10}}
        capabilities: {{minorVersion: 30, apiVersions: [a/v1]}}
        set: {{a.b: 1, a.c: 2}}
        tests:
          - it: 1
            release: {{name: c, revision: 3}}
            capabilities: {{apiVersions: [b/v1]}}
            set: {{a.c: null, "l[1].x": on, "m.[k.io/x]": 2020-01-02}}
            {ASSERTS}
          - it: 1
            capabilities: {{apiVersions: null}}
            {ASSERTS}
    """)
    first, second = (test.inputs for test in suite.tests)
    assert (first.release_name, first.namespace, first.revision, first.upgrade) == ("c", "b", 3, True)
    assert (first.chart, first.kube_version) == ({"AppVersion": "1.10"}, ("1", "30"))
    assert (first.api_versions, second.api_versions) == (("b/v1", "a/v1"), ())
    assert first.values == {
        "a": {"b": 1, "c": None},
        "l": [None, {"x": "on"}],
        "m": {"k.io/x": "2020-01-02T00:00:00Z"},
    }
    assert [test.id for test in suite.tests] == ["a_test.yaml: 1", "a_test.yaml: 1 (2)"]


def test_the_kubernetes_version_carries_over_as_in_helm_unittest():
    tests = [
        "",
        "capabilities: {minorVersion: 25},",
        "skip: {reason: x}, capabilities: {minorVersion: 9},",
        "",
    ]
    suites = read_suites("\n---\n".join(f"tests: [{{{test} {ASSERTS}}}]" for test in tests))
    assert [suite.tests[0].inputs.kube_version[1] for suite in suites] == ["20", "25", "9", "25"]


def test_a_subchart_s_suite_is_scoped():
    [suite] = read_suites(f"templates: [a.yaml]\ntests: [{{set: {{global.a: 1}}, {ASSERTS}}}]", ("db",))
    assert suite.templates == ("web/charts/db/templates/a.yaml",)
    assert suite.tests[0].inputs.values == {"db": {"global": {"a": 1}}, "global": {"a": 1}}


@pytest.mark.parametrize(("version", "is_skipped"), [("1.0.0", False), ("99.0.0", True)])
def test_a_minimum_version(version, is_skipped):
    [suite] = read_suites(f"skip: {{minimumVersion: {version}}}\ntests: [{{{ASSERTS}}}]")
    assert bool(suite.tests[0].skipped) is is_skipped


def test_a_pattern_may_keep_single_backslashes_in_double_quotes():
    [suite] = read_suites(r'tests: [{asserts: [{matchRegex: {path: a, pattern: "\d\\."}}]}]')
    assert suite.tests[0].assertions[0].arguments["pattern"] == r"\d\."


@pytest.mark.parametrize(("strict", "severity"), [(False, "warning"), (True, "error")])
def test_keys_without_effect_are_reported(strict, severity):
    text = "tests:\n- sett: {}\n  asserts:\n  - isKind:\n      of: Pod\n      documentIndex: 1\n"
    [suite] = read_suites(text, strict=strict)
    assert [(each.line, each.severity, each.message) for each in suite.tests[0].findings] == [
        (2, severity, "`sett` has no effect here; did you mean 'set'?"),
        (6, "warning", "`documentIndex` has no effect here"),
    ]
    assert {each.rule for each in suite.tests[0].findings} == {"unittest/ignored-key"}


def test_the_set_of_a_skipped_test_is_no_unknown_key():
    [suite] = read_suites(f"set: {{a: 1}}\ntests: [{{skip: {{reason: x}}, set: {{a: 2}}, {ASSERTS}}}]")
    assert (suite.tests[0].skipped, suite.tests[0].findings) == ("x", ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("suite: a", ":1: the suite has no `tests`"),
        ("- a", ":1: a suite must be a map"),
        pytest.param("{" * 999, ":1: not valid YAML: nested", id="keys in keys"),
        (f"tests: [{{{ASSERTS}}}]\n---\n\ntests:\n- it: a", ":5: the test has no `asserts`"),
        ("tests:\n- asserts:\n  - equals: {}", ":3: unknown assertion `equals`; did you mean 'equal'?"),
        (
            "tests:\n- asserts:\n  - equal: {}\n    exists: {}",
            ":4: `equal` and `exists` need a list item each",
        ),
        ("tests:\n- asserts:\n  - hasDocuments:\n      count: '1'", ":4: `count` must be a whole number"),
        (f"tests:\n- {ASSERTS}\n  set:\n    a=b: 1", ":4: 'a=b' is no key for `set`"),
        (f"tests:\n- {ASSERTS}\n  values:\n  - absent.yaml", ":4: no such values file: absent.yaml"),
        (f"snapshotId: ../a\ntests:\n- {ASSERTS}", ":1: `snapshotId` is part of a file's name"),
        (
            f"kubernetesProvider: {{scheme: {{v1/Pod: {{should_err: x}}}}}}\ntests:\n- {ASSERTS}",
            ":1: `should_err` is not supported",
        ),
        ("tests:\n- it: a\n  it: b", ":3: not valid YAML: the key 'it' is written twice"),
    ],
)
def test_a_malformed_suite_gets_file_line_and_cause(text, message):
    with pytest.raises(HarnessError) as caught:
        read_suites(text)
    assert str(caught.value).startswith(f"a_test.yaml{message}")
