"""Rules written in Python."""

import shlex

import pytest

from harness.testing import rule
from tests.charts import settings_chart
from tests.support import cli

RULES = '''
    from harness.testing import rule

    @rule("acme/no-debug", remedy="log less")
    def no_debug(release):
        """A chart logs at debug level."""
        for settings in release.find_all("ConfigMap"):
            if settings["data"]["level"] == "debug":
                yield settings.problem("it logs too much", "data", "level")
'''
CONFIG = "kube-versions: [1.30]\ncharts: {web: {cases: {debug: {set: {level: debug}}}}}\n"
VERDICTS = {"web[defaults-1.30]": "passed", "web[debug-1.30]": "failed"}


@pytest.fixture
def repository(workspace):
    settings_chart(workspace.folder / "web")
    workspace.write("harness.yaml", CONFIG)
    return workspace


@pytest.fixture
def install(repository, monkeypatch):
    """Makes a package that names a module as its rules, as pip would leave it."""

    def run(module, text):
        repository.write(f".site/{module}.py", text)
        repository.write(".site/acme-1.dist-info/METADATA", "Name: acme\nVersion: 1")
        repository.write(".site/acme-1.dist-info/entry_points.txt", f"[helm_harness.rules]\nacme = {module}")
        monkeypatch.syspath_prepend(repository.folder / ".site")

    return run


@pytest.mark.parametrize("file", ["conftest.py", "tests/conftest.py"])
def test_a_rule_in_conftest_applies_to_every_case(repository, run_pytest, file):
    assert run_pytest().status == 0
    repository.write(file, RULES)
    run = run_pytest()
    assert run.verdicts == VERDICTS
    for line in "error acme/no-debug: it logs too much", "at web/templates/settings.yaml:6", "fix: log less":
        assert line in run.text
    again = shlex.split(run.text.partition("again: pytest ")[2].splitlines()[0])
    assert list(run_pytest(*again).verdicts.values()) == ["failed"]


def test_the_config_and_hand_written_tests_know_it(repository, run_pytest):
    repository.write("conftest.py", RULES)
    repository.write("harness.yaml", CONFIG + "severity: {acme/no-debug: warning}")
    test = """
        def test_it(helm_harness):
            (found,) = helm_harness.render("web", set={"level": "debug"}).findings
            assert (found.rule, found.severity) == ("acme/no-debug", "warning")
        """
    repository.write("test_it.py", test)
    assert list(run_pytest().verdicts.values()) == ["passed"] * 3


def test_check_passes_over_the_config_s_entries_for_it(repository):
    entries = "severity: {acme/no-debug: warning}\nignore: [{rule: acme/no-debug, reason: known}]"
    repository.write("harness.yaml", CONFIG + entries)
    assert "no rule is called 'acme/no-debug'" in cli("check", cwd=repository.folder).stderr
    repository.write("conftest.py", RULES)
    assert "0 errors, 0 warnings" in cli("check", cwd=repository.folder).stdout
    repository.write("harness.yaml", CONFIG + "severity: {ref/secrte: warning}")
    assert "did you mean 'ref/secret'?" in cli("check", cwd=repository.folder).stderr


def test_a_neighbour_s_conftest_does_not_apply(workspace, run_pytest):
    settings_chart(workspace.folder / "b/web")
    workspace.write("b/harness.yaml", CONFIG)
    workspace.write("a/conftest.py", RULES)
    assert run_pytest().status == 0


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 'too plain'", "error acme/a: too plain"),
        ("release.objects[0]['spec']", "the rule acme/a stopped with KeyError: 'spec'\n  at conftest.py:4"),
        ("yield release.objects[0]", "not a message or a problem\n  at conftest.py:2"),
        ("release.assert_no_findings()", "a rule can't ask for findings"),
    ],
)
def test_a_rule_never_passes_by_mistake(repository, run_pytest, body, message):
    head = "from harness.testing import rule\n@rule('acme/a', remedy='b')\ndef a(release):\n    "
    repository.write("conftest.py", head + body)
    run = run_pytest("-k", "defaults")
    assert run.status == 1
    assert message in run.text


def test_a_rule_from_an_entry_point_serves_both_front_ends(repository, run_pytest, install):
    assert repository.run("check")[0] == 0
    install("acme_rules", RULES)
    (finding,) = repository.report("check")["findings"]
    assert (finding["rule"], finding["line"], finding["cases"]) == ("acme/no-debug", 6, ["web[debug-1.30]"])
    assert run_pytest().verdicts == VERDICTS


@pytest.mark.parametrize(
    ("module", "text", "message"),
    [("acme_empty", "", "holds no rule"), ("acme_broken", "import nothing", "can't be loaded")],
)
def test_a_bad_entry_point_is_one_message(repository, install, module, text, message):
    install(module, text)
    status, said = repository.run("check")
    assert status == 2 and message in said


@pytest.mark.parametrize("name", ["plain", "api/mine", "a/b/c"])
def test_a_rule_needs_a_pack_of_its_own(name):
    with pytest.raises(ValueError, match="PACK/NAME"):
        rule(name, remedy="")
