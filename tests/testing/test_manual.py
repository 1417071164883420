"""The Python examples of docs/pytest.md, on the charts that they name."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_examples_pass(workspace, run_pytest):
    for text, name in re.findall(
        r"```python\n(# (\S+)\n.*?)```", (ROOT / "docs/pytest.md").read_text(), re.DOTALL
    ):
        workspace.write(name, text)
    shutil.copytree(ROOT / "charts-under-test", "charts-under-test")
    shutil.copy(ROOT / "harness.yaml", ".")
    rules = Path("conftest.py").rename("rules")
    run = run_pytest("test_charts.py", "--harness-update", "--harness-kube-version=1.34")
    assert (run.status, len(run.verdicts)) == (0, 5), run.text
    rules.rename("conftest.py")
    assert (
        "warning acme/memory-limit: agent can use"
        in run_pytest("harness.yaml::colocation[numeric-policy-1.20]").text
    )
