import re
from pathlib import Path

from harness.model import Severity
from harness.rules.registry import DEBUG_VARIABLE, all_rules, run_checks
from harness.rules.rule import Rule, check
from tests.custom_resources import REFUSALS
from tests.support import release

TESTS = Path(__file__).parents[1]


def test_every_rule_explains_itself():
    for rule in all_rules().values():
        assert re.fullmatch(r"[a-z]+/[a-z0-9]+(-[a-z0-9]+)*", rule.id)
        assert rule.summary.endswith("."), rule.id
        assert rule.remedy and rule.example, rule.id


def test_every_rule_is_named_in_a_test():
    files = (file for file in TESTS.rglob("*") if file.suffix in (".py", ".txt", ".yaml"))
    named = {word for file in files for word in re.findall(r"[a-z]+/[a-z0-9-]+", file.read_text("utf-8"))}
    # test_refusals.py holds the server's families to their examples.
    assert sorted(rule for rule in all_rules().keys() - named if not rule.startswith(REFUSALS)) == []


def test_a_check_that_crashes_is_reported_and_the_others_go_on(monkeypatch):
    monkeypatch.delenv(DEBUG_VARIABLE)
    rule = Rule("own/a", Severity.ERROR, "A.", "b")
    crashing = check(rule)(lambda release: [release.manifests[0].body["spec"]])
    sound = check(rule)(lambda release: [rule.finding(None, None, "found")])
    found = run_checks(release("kind: Pod"), [crashing, sound])
    assert [finding.rule for finding in found] == ["lint/check-crashed", "own/a"]
    assert [finding.rule for finding in run_checks(release("{kind: Pod}"), [sound])] == ["own/a"]
