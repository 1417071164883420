import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness.system.programs import install
from tests.charts import rules_of, settings_chart
from tests.support import cli, commit_all, git, json_report, write_files

SOUND = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: b\n"
FAULTY = SOUND.replace("a: b", "a: 1")


def test_a_finding_says_where_and_its_command_shows_it_again(tmp_path):
    settings_chart(tmp_path / "-my chärts, a" / "web", {"ci/a, b.yaml": "level: 3"})
    done = cli("check", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "")
    assert "ok    web[defaults-1.37]\nFAIL  web[ci/a, b-1.37]\n" in done.stdout
    assert "-my chärts, a/web/templates/settings.yaml:6  ConfigMap/r-settings" in done.stdout
    assert "\x1b" not in done.stdout
    command = done.stdout.partition("again: ")[2].partition("\n")[0]
    again = json_report(*shlex.split(command)[1:], cwd=tmp_path)
    assert (again["summary"]["cases"], again["summary"]["errors"]) == (1, 1)


def test_values_in_any_encoding_and_a_packaged_chart(tmp_path, helm4):
    settings_chart(tmp_path / "web")
    subprocess.run([helm4, "package", "web"], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "v.yaml").write_bytes("level: 3\r\n".encode("utf-16"))
    [finding] = json_report("check", "-f", "v.yaml", "web-1.0.0.tgz", cwd=tmp_path)["findings"]
    assert (finding["chart"], finding["cases"]) == ("web-1.0.0.tgz", ["web[values-1.37]"])
    assert rules_of(json_report("check", "web", "-f", "v.yaml", "--set", "level=fine", cwd=tmp_path)) == []


def test_validate_takes_files_folders_and_standard_input(tmp_path):
    write_files(tmp_path, {"a.yaml": SOUND, "dir/b.yml": f"# note\n---\n{FAULTY}", "dir/notes.txt": "{"})
    report = json_report("validate", "a.yaml", "dir", "-", cwd=tmp_path, stdin=FAULTY)
    assert [(f["chart"], f["file"], f["line"]) for f in report["findings"]] == [
        ("-", "<stdin>", 5),
        ("dir", "dir/b.yml", 7),
    ]
    assert report["summary"]["objects"] == 3


def test_several_reports_in_one_run(tmp_path):
    write_files(tmp_path, {"a.yaml": FAULTY})
    flags = shlex.split("--format junit -o out/r.xml --format sarif -o r.sarif --format github --format text")
    done = cli("validate", "a.yaml", *flags, cwd=tmp_path, env={"FORCE_COLOR": "1"})
    assert done.stdout.startswith("::error file=a.yaml,line=5,")
    assert "\x1b[" in done.stdout
    assert (tmp_path / "out/r.xml").read_text().startswith("<?xml")
    assert json.loads((tmp_path / "r.sarif").read_text())["version"] == "2.1.0"
    assert (
        "\x1b"
        not in cli("validate", "a.yaml", cwd=tmp_path, env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check gone", "gone: no such chart or folder"),
        ("check empty", "empty: no charts found"),
        ("check --kube-version 1.3", "unknown Kubernetes version 1.3: choose from 1.16"),
        ("check -f gone.yaml", "gone.yaml: no such values file"),
        ("check --case default", "no case matches 'default'"),
        ("check --shard 3/2", "'3/2' is not a shard"),
        ("check --helm-version 2", "unknown Helm version '2'"),
        ("check --format json --format junit", "json and junit can't share standard output"),
        ("check --changed-since main", "not a git repository"),
        ("validate empty/blank.yaml", "empty/blank.yaml: holds no object"),
        (
            "validate web/values.yaml --crds web/values.yaml",
            "web/values.yaml: holds no CustomResourceDefinition",
        ),
        ("rules render/emty", "did you mean 'render/empty'?"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(tmp_path, command, message):
    settings_chart(tmp_path / "web")
    write_files(tmp_path, {"empty/blank.yaml": "# nothing\n"})
    done = cli(*command.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_list_and_render(tmp_path):
    settings_chart(
        tmp_path / "web", {"Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: '>=1.30'"}
    )
    listed = cli("list", "--kube-version=1.29,1.30", cwd=tmp_path).stdout
    assert listed == "web[defaults-1.30]\nweb[defaults-1.29]  skipped: the chart's kubeVersion is >=1.30\n"
    rendered = cli("render", "--set", "level=debug", "--release-name", "x", cwd=tmp_path).stdout
    assert "name: x-settings\ndata:\n  level: debug\n" in rendered


def test_rules_explains_a_rule_and_tests_policies(tmp_path):
    assert "Example\n    {{ if .Values.enabled }}" in cli("rules", "render/empty", cwd=tmp_path).stdout
    policy = "- {id: a, match: {kinds: [Pod]}, require: 'true', message: m, examples: {fail: [{container: {image: a}}]}}"
    write_files(tmp_path, {"harness.yaml": "policies: [own.yaml]", "own.yaml": policy})
    done = cli("rules", "own", "--test", cwd=tmp_path)
    assert done.returncode == 1
    assert "own.yaml:1: own/a fail[0]: expected to fail, but it passes" in done.stdout


def test_init_reads_chart_testing_and_overwrites_nothing(tmp_path):
    settings_chart(tmp_path / "stable/web")
    settings_chart(tmp_path / "stable/old")
    settings_chart(tmp_path / "examples/demo")
    testing = "chart-dirs: [stable]\nexcluded-charts: [old]\nchart-repos: [a=https://charts.example.com]\ntarget-branch: main"
    commit_all(write_files(tmp_path, {".github/ct.yaml": testing}))
    assert cli("init", cwd=tmp_path).returncode == 0
    assert git(tmp_path, "status", "--short", "-uall").split()[1::2] == [
        ".github/workflows/helm-harness.yml",
        "harness.yaml",
    ]
    assert cli("list", cwd=tmp_path).stdout == "web[defaults-1.37]\n"
    assert "https://charts.example.com" in (tmp_path / "harness.yaml").read_text()
    subprocess.run([install("actionlint", None, "actionlint")], cwd=tmp_path, check=True)
    (tmp_path / "harness.yaml").write_text("# mine")
    assert "Kept harness.yaml" in cli("init", cwd=tmp_path).stdout
    assert (tmp_path / "harness.yaml").read_text() == "# mine"


def test_our_own_workflow_passes_actionlint():
    root = Path(__file__).parents[2]
    subprocess.run(
        [install("actionlint", None, "actionlint"), *root.glob(".github/workflows/*")], cwd=root, check=True
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
def test_bash_completes_flags(tmp_path):
    script = cli("completion", "bash", cwd=tmp_path).stdout
    probe = """
        COMP_WORDS=(helm-harness check --chang); COMP_CWORD=2
        $(complete -p helm-harness | sed 's/.*-F \\([^ ]*\\).*/\\1/'); echo "${COMPREPLY[@]}"
    """
    assert (
        subprocess.run(["bash"], input=script + probe, capture_output=True, text=True).stdout
        == "--changed-since\n"
    )


def test_watch_checks_again_after_each_save(tmp_path):
    settings_chart(tmp_path / "web")
    command = [sys.executable, "-m", "harness", "check", "--watch"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:

        def next_report():
            return "".join(iter(lambda: run.stdout.readline().partition("Watching")[0], ""))

        try:
            assert "Passed" in next_report()
            write_files(tmp_path, {"web/values.yaml": "level: 3"})
            assert "Failed" in next_report()
        finally:
            run.terminate()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(tmp_path):
    settings_chart(tmp_path / "web")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "harness", "check", "--format=json"]
    done = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    assert b"Checking" in os.read(ours, 65536)
    assert json.loads(done.stdout)["summary"]["cases"] == 1
    os.close(ours)
    os.close(theirs)
