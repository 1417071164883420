import ast
import re
from pathlib import Path

from harness.policy.assertions import ASSERTIONS
from harness.policy.policy import NOT_EVALUATED
from harness.rules.registry import all_rules
from tests.custom_resources import REFUSALS
from tests.support import write_files

TESTS = Path(__file__).parents[1]


def untested(rules, folder=TESTS):
    """Return the rules that no string in a test names. test_refusals.py sees to the server's."""
    files = (file for file in folder.rglob("*.py") if "releases" not in file.relative_to(folder).parts)
    trees = (ast.parse(file.read_text("utf-8")) for file in files)
    texts = (str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    named = {word for text in texts for word in re.findall(r"[a-z]+/[a-z0-9-]+", text)}
    return sorted(rule for rule in rules - named if not rule.startswith(REFUSALS))


def test_every_rule_explains_itself():
    for rule in all_rules().values():
        assert re.fullmatch(r"[a-z]+/[a-z0-9]+(-[a-z0-9]+)*", rule.id)
        assert rule.summary.endswith("."), rule.id
        assert rule.remedy and rule.example, rule.id


def test_every_rule_is_named_in_a_test():
    assert untested(all_rules([ASSERTIONS]).keys() | {NOT_EVALUATED.id}) == []


def test_a_rule_that_only_a_releases_list_names_counts_as_untested(tmp_path):
    files = {"releases/names.txt": "a/old a/new", "test_a.py": "# a/old\nassert rule == 'error a/new'"}
    assert untested({"a/old", "a/new"}, write_files(tmp_path, files)) == ["a/old"]
