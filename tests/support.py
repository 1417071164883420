"""What most tests need: a release from YAML text, a chart on disk, the command line."""

import json
import os
import subprocess
import sys
from textwrap import dedent

from harness.kube.manifests import parse_manifests
from harness.model import Cluster, KubeVersion, Release
from harness.rules.registry import builtin_checks, run_checks


def manifests(text):
    return parse_manifests(dedent(text), "m.yaml").manifests


def release(text, version="1.34", *, cluster=None, previous=None, **fields):
    """A release of the objects in `text`; `cluster` holds fields of Cluster, `previous` is YAML text."""
    parsed = parse_manifests(dedent(text), "m.yaml")
    return Release(
        parsed.manifests,
        Cluster(KubeVersion.parse(version), **(cluster or {})),
        unreadable=parsed.unreadable,
        previous=None if previous is None else release(previous, version),
        **fields,
    )


def findings(text, prefix="", version="1.34", **fields):
    """The built-in rules' findings whose id starts with `prefix` (a string or a tuple of them)."""
    checks = [check for check in builtin_checks() if any(rule.id.startswith(prefix) for rule in check.rules)]
    found = run_checks(release(text, version, **fields), checks)
    return [finding for finding in found if finding.rule.startswith(prefix)]


def write_files(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def write_chart(folder, files):
    """A chart named after its folder; `files` may replace the Chart.yaml."""
    return write_files(
        folder, {"Chart.yaml": f"apiVersion: v2\nname: {folder.name}\nversion: 1.0.0\n", **files}
    )


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def commit_all(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "-b", "main")
    git(folder, "add", "--all")
    git(folder, "commit", "-m", "state")


def cli(*arguments, cwd, env=None, stdin=""):
    """Run helm-harness as a user does."""
    return subprocess.run(
        [sys.executable, "-m", "harness", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
    )


def json_report(*arguments, cwd, **options):
    done = cli(*arguments, "--format", "json", cwd=cwd, **options)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)
