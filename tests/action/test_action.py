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


@pytest.mark.parametrize(("token", "comments"), [("workflow", 1), ("fork", 0)])
def test_a_pull_request_in_a_shallow_checkout(workspace, github, tmp_path, token, comments):
    workspace.chart("charts/web")
    workspace.commit()
    workspace.git("checkout", "-b", "topic")
    workspace.edit("charts/web/values.yaml", "replicas: 1", "replicas: many")
    workspace.write("harness/__main__.py", "raise SystemExit(0)")
    workspace.commit()
    workspace.git("clone", "--depth=1", workspace.folder.as_uri(), "../checkout")
    (tmp_path / "event").write_text(json.dumps({"pull_request": {"number": 7, "base": {"ref": "main"}}}))
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | {"token": token}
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
    done = subprocess.run(
        ["bash", "-c", step["run"]],
        cwd=tmp_path / "checkout",
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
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
