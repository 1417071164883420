"""The Helm plugin and the pre-commit hook, installed from this checkout and run by the real programs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import __version__
from harness.system.programs import install
from tests.support import commit_all, git, write_chart, write_files

ROOT = Path(__file__).parents[2]
FAULTY = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n{{ .Capabilities.HelmVersion.Version }}: 1\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("KUBECONFIG", os.devnull)
    monkeypatch.delenv("HELM_PLUGINS", raising=False)
    for name in "HELM_DATA_HOME", "PRE_COMMIT_HOME":
        monkeypatch.setenv(name, str(tmp_path / f"my {name}"))
    return lambda *command, cwd=tmp_path: subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def copy_of(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.mark.parametrize("version", ["3.16", "3", "4"])
def test_the_plugin_renders_with_the_helm_that_runs_it(tmp_path, run, version, monkeypatch):
    helm = install("kubernetes-helm", version, "helm")
    monkeypatch.delenv("HELM", raising=False)
    installed = run(
        helm, "plugin", "install", copy_of(tmp_path / "plugin", "plugin.yaml", "tools/helm_plugin.py")
    )
    assert installed.returncode == 0, installed.stderr
    assert __version__ in run(helm, "plugin", "list").stdout
    chart = write_chart(
        tmp_path / "my chart",
        {"templates/a.yaml": FAULTY, "Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}"},
    )
    flags = "--kube-version", "1.30", "-n", "shop", "--format=json", "--fail-on=warning"
    done = run(helm, "harness", "check", chart, *flags)
    (finding,) = json.loads(done.stdout)["findings"]
    assert done.returncode == 1
    assert finding["object"]["namespace"] == "shop"
    assert run(helm, "version", "--short").stdout[:3] in finding["path"]
    assert run(helm, "harness", "check", "nowhere").returncode == 2


def test_the_hook_stops_a_commit_that_breaks_a_chart(tmp_path, run, helm4, monkeypatch):
    monkeypatch.setenv("HELM", str(helm4))
    hooks = copy_of(tmp_path / "hooks", ".pre-commit-hooks.yaml")
    commit_all(hooks)
    revision = git(hooks, "rev-parse", "HEAD").strip()
    commit = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--no-gpg-sign", "-am."]
    # `system` takes this checkout's helm-harness, where the hook's own language would install one.
    config = {
        "repos": [
            {"repo": str(hooks), "rev": revision, "hooks": [{"id": "helm-harness", "language": "system"}]}
        ]
    }
    work = write_files(tmp_path / "work", {".pre-commit-config.yaml": json.dumps(config)})
    chart = write_chart(
        work / "web", {"templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"}
    )
    for command in ("git", "init"), ("git", "add", "."), (sys.executable, "-m", "pre_commit", "install"):
        assert run(*command, cwd=work).returncode == 0
    assert run(*commit, cwd=work).returncode == 0
    write_files(chart, {"templates/a.yaml": FAULTY})
    refused = run(*commit, cwd=work)
    assert refused.returncode == 1
    assert "schema/unknown-field" in refused.stderr
