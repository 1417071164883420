from harness.rules.lint.values import UNUSED_VALUE
from harness.rules.registry import DEBUG_VARIABLE, run_checks
from harness.rules.rule import Check
from tests.support import release


def test_a_check_that_crashes_is_reported_and_the_rest_still_run(monkeypatch):
    monkeypatch.delenv(DEBUG_VARIABLE, raising=False)
    crashing = Check((UNUSED_VALUE,), lambda subject: subject.manifests[0])
    working = Check((UNUSED_VALUE,), lambda subject: [UNUSED_VALUE.finding(None, None, "found")])
    found = run_checks(release(""), [crashing, working])
    assert [finding.rule for finding in found] == ["lint/check-crashed", "lint/unused-value"]
    assert found[0].message == "the check for lint/unused-value stopped with IndexError"
