import shutil
from pathlib import Path

import pytest

from tests.support import cli, json_report

ROOT = Path(__file__).parent.parent


@pytest.fixture
def project(tmp_path, helm4, monkeypatch):
    monkeypatch.setenv("HELM", str(helm4))
    shutil.copy(ROOT / "harness.yaml", tmp_path)
    for folder in ("charts-under-test", "snapshots"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_every_case_is_clean_or_finds_what_it_expects(project, each_helm):
    assert json_report("check", cwd=project)["findings"] == []


def test_removing_the_topology_flag_fails_with_the_remedy(project):
    edit(
        project / "charts-under-test/colocation/templates/agent.yaml", "- --topology-policy-name={{ . }}", ""
    )
    done = cli("check", "charts-under-test/colocation", cwd=project)
    assert done.returncode == 1
    assert "katalyst/orm-topology-policy" in done.stdout
    assert "add --topology-policy-name=none" in done.stdout
    assert "colocation/templates/agent.yaml:" in done.stdout


def test_changing_the_cpu_manager_policy_is_flagged_against_the_snapshot(project):
    edit(project / "charts-under-test/node-settings/values.yaml", "policy: static", "policy: null")
    found = json_report("check", "charts-under-test/node-settings", "--case", "defaults", cwd=project)[
        "findings"
    ]
    [change] = [finding for finding in found if finding["rule"] == "kubelet/cpu-manager-policy-changed"]
    assert "from static to none" in change["message"]
