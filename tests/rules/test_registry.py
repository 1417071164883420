import re
from pathlib import Path

from harness.rules.registry import all_rules
from tests.custom_resources import REFUSALS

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
