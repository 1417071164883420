from pathlib import Path

import pytest

from harness.model import Assertion, Case, Chart, ChartReference, Cluster, HarnessError, KubeVersion
from harness.policy.assertions import ASSERTIONS, compile_assertion
from tests.support import release

OBJECTS = """
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 2}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: {replicas: 1}}
"""


def outcome(match, require, message=None):
    assertions = (Assertion(match, require, message, "harness.yaml", 7),)
    case = Case(
        id="c",
        chart=Chart(Path(), ChartReference("."), {}),
        cluster=Cluster(KubeVersion(34)),
        assertions=assertions,
    )
    return list(ASSERTIONS.run(release(OBJECTS, case=case)))


def test_an_assertion_holds_for_everything_that_it_selects():
    assert outcome({"kinds": "Deployment"}, "object.spec.replicas >= 1") == []
    [finding] = outcome({"kinds": "Deployment"}, "object.spec.replicas == 2")
    assert (finding.rule, finding.object.name) == ("assert/failed", "b")
    assert finding.message == "`object.spec.replicas == 2` is false"
    assert "harness.yaml:7" in finding.hint


def test_a_message_is_filled_in():
    [finding] = outcome({"name": "b"}, "false", "it has ${object.spec.replicas}")
    assert finding.message == "it has 1"


def test_selecting_nothing_fails_and_lists_what_is_there():
    [finding] = outcome({"kinds": "Ingress"}, "true")
    assert (finding.rule, finding.severity, finding.line) == ("assert/nothing-selected", "error", 7)
    assert "renders Deployment" in finding.message


def test_a_missing_field_fails():
    [finding] = outcome({"name": "a"}, "object.spec.paused")
    assert (finding.severity, finding.message) == (
        "error",
        "`object.spec.paused` has no value: no such key: paused",
    )


def test_with_no_match_an_assertion_is_about_the_release():
    assert outcome({}, "!release.objects.exists(each, each.kind == 'Ingress')") == []
    [finding] = outcome({}, "size(release.objects) == 3")
    assert (finding.object, finding.file, finding.line) == (None, "harness.yaml", 7)


@pytest.mark.parametrize(
    ("match", "require", "cause"),
    [
        ({"kind": "Pod"}, "true", "did you mean 'kinds'?"),
        ({"labels": "a"}, "true", "must be a map"),
        ({"kinds": "Pod"}, "objet.kind == ''", "did you mean 'object'?"),
    ],
)
def test_a_faulty_assertion_is_refused_with_its_line(match, require, cause):
    with pytest.raises(HarnessError) as raised:
        compile_assertion(Assertion(match, require, None, "harness.yaml", 7))
    assert str(raised.value).startswith("harness.yaml:7: ")
    assert cause in raised.value.cause
