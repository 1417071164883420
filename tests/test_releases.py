"""What was written against each release, kept in releases/, still works unchanged."""

import argparse
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness.testing
from harness.cli.main import COMMANDS, build_parser
from harness.model.paths import leaves
from tests.support import cli, json_report

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def repository(request, tmp_path, helm4, monkeypatch):
    monkeypatch.setenv("HELM", str(helm4))
    return shutil.copytree(request.param, tmp_path / "repository")


def test_the_config_policies_baseline_and_snapshots_open_whole(repository):
    report = json_report("check", cwd=repository)
    assert report["findings"] == []
    assert report["summary"]["silenced"] > 0
    assert cli("rules", "--test", cwd=repository).returncode == 0


def test_the_stored_snapshots_still_notice_a_change(repository):
    values = repository / "shop/values.yaml"
    values.write_text(values.read_text().replace("only-for-tests", "another-token"))
    found = json_report("check", cwd=repository)["findings"]
    assert {(each["rule"], each["object"]["kind"]) for each in found} == {("snapshot/changed", "Secret")}


def run_pytest(repository, *arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(command, cwd=repository, env=environment, capture_output=True, text=True)


def test_a_users_tests_pass(repository):
    done = run_pytest(repository, "-v")
    assert done.returncode == 0, done.stdout
    assert "test_shop.py::test_the_container PASSED" in done.stdout


def public_names(repository):
    """What programs may rely on, spelled as in a release's names.txt."""
    [commands] = (a for a in build_parser(COMMANDS)._actions if isinstance(a, argparse._SubParsersAction))
    for command, parser in commands.choices.items():
        for action in parser._actions:
            yield from (f"flag {command} {flag}" for flag in action.option_strings)
            yield from (f"choice {command} {action.dest} {choice}" for choice in action.choices or ())
    help_words = run_pytest(repository, "--help").stdout.replace("=", " ").split()
    yield from (
        f"pytest {word}" for word in help_words if word.startswith("--harness-") and word[-1].isalpha()
    )
    yield from (f"rule {line.split()[0]}" for line in cli("rules", cwd=repository).stdout.splitlines())
    for name in harness.testing.__all__:
        member = getattr(harness.testing, name)
        own = {**getattr(member, "__annotations__", {}), **vars(member)} if inspect.isclass(member) else {}
        for path, value in {
            name: member,
            **{f"{name}.{k}": v for k, v in own.items() if k[0] != "_"},
        }.items():
            yield f"python {path}"
            if inspect.isfunction(value):
                yield from (f"python {path}({argument})" for argument in inspect.signature(value).parameters)
    (repository / "bad.yaml").write_text("level: [info]\nmetricsPort: 1")
    for path, _ in leaves(json_report("check", "-f", "bad.yaml", "--coverage", cwd=repository)):
        keys = [step for step in path if isinstance(step, str)]
        # A field that was null in the release's sample may be filled in now.
        yield from ("json " + ".".join(keys[:end]) for end in range(1, len(keys) + 1))


def test_no_public_name_is_gone(repository):
    promised = set((repository / "names.txt").read_text().splitlines())
    assert promised and sorted(promised - set(public_names(repository))) == []
