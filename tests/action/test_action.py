import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness.system.programs import install

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def run_action(tmp_path, github, checkout, given):
    """The action's last step, as a runner starts it for a pull request."""
    (tmp_path / "event").write_text(json.dumps({"pull_request": {"number": 7, "base": {"ref": "main"}}}))
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | given
    step = ACTION["runs"]["steps"][-1]
    env = {
        **{
            name: inputs[used[1]]
            for name, value in step["env"].items()
            if (used := re.search(r"inputs\.(\S+)", value))
        },
        "PYTHON": sys.executable,
        "PYTHONPATH": str(ROOT),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_API_URL": github.url,
        "GITHUB_REPOSITORY": "o/r",
        **{
            f"GITHUB_{name}": str(tmp_path / name.split("_")[0].lower())
            for name in ("EVENT_PATH", "STEP_SUMMARY", "OUTPUT")
        },
    }
    return subprocess.run(
        ["bash", "-c", step["run"]],
        cwd=checkout,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(("token", "comments"), [("workflow", 1), ("fork", 0)])
def test_a_pull_request_in_a_shallow_checkout(workspace, github, tmp_path, token, comments):
    workspace.chart("charts/web")
    workspace.commit()
    workspace.git("checkout", "-b", "topic")
    workspace.edit("charts/web/values.yaml", "replicas: 1", "replicas: many")
    workspace.write("harness/__main__.py", "raise SystemExit(0)")
    workspace.commit()
    workspace.git("clone", "--depth=1", workspace.folder.as_uri(), "../checkout")
    done = run_action(tmp_path, github, tmp_path / "checkout", {"token": token})
    assert done.returncode == 1, done.stderr
    assert re.search(r"^::error file=charts/web/templates/deployment.yaml,line=7", done.stdout, re.MULTILINE)
    summary = (tmp_path / "step").read_text(encoding="utf-8")
    assert ("+ many" in summary, "### helm-harness check" in summary) == (True, True)
    assert [comment["body"].partition("\n")[2] for comment in github.comments.values()] == [
        summary
    ] * comments
    assert ("job summary only" in done.stdout) == (not comments)
    reports = Path((tmp_path / "output").read_text().strip().removeprefix("reports="))
    assert sorted(path.name for path in reports.iterdir()) == [
        "check.html",
        "check.md",
        "diff.html",
        "diff.md",
    ]


@pytest.mark.parametrize(("fail", "status"), [("true", 1), ("false", 0)])
def test_a_refused_upgrade_is_annotated_and_fails_the_job_if_it_should(
    workspace, github, tmp_path, fail, status
):
    workspace.chart("web")
    workspace.commit()
    workspace.edit("web/templates/deployment.yaml", "{app: web}", "{app: site}")
    given = {"base": "main", "fail-on-upgrade": fail, "comment": "false"}
    done = run_action(tmp_path, github, workspace.folder, given)
    assert (done.returncode, github.writes) == (status, [])
    assert "::error file=web/templates/deployment.yaml,line=9,title=upgrade/immutable::" in done.stdout


def test_arguments_with_an_open_quote_are_named(github, tmp_path):
    done = run_action(tmp_path, github, tmp_path, {"check-args": "--case 'a"})
    assert (done.returncode, "`check-args` can't be split" in done.stdout, done.stderr) == (2, True, "")


def test_actionlint_accepts_the_action_and_its_steps(tmp_path):
    """actionlint reads only an action's metadata, so its steps are given to it as a workflow too."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = [*ACTION["runs"]["steps"], {"uses": "./", "with": dict.fromkeys(inputs, "x")}]
    job = {
        "runs-on": "ubuntu-latest",
        "outputs": {"reports": ACTION["outputs"]["reports"]["value"]},
        "steps": steps,
    }
    workflow = tmp_path / ".github/workflows/use.yml"
    workflow.parent.mkdir(parents=True)
    workflow.write_text(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"use": job}}))
    (tmp_path / "action.yml").write_text((ROOT / "action.yml").read_text())
    (tmp_path / ".git").mkdir()
    done = subprocess.run(
        [install("actionlint", None, "actionlint")], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
