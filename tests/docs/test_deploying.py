"""The examples on the page for people who deploy charts run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

from tests.workspace import WEB

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/deploying.md").read_text("utf-8")


def test_each_command_prints_what_the_page_shows(workspace):
    shutil.copytree(ROOT / "charts-under-test", workspace.folder.parent / "charts-under-test")
    for version, key in ("1.0.0", "replicaCount"), ("2.0.0", "replicas"):
        files = {name: text.replace("Values.replicas", f"Values.{key}") for name, text in WEB.items()}
        files["Chart.yaml"] = WEB["Chart.yaml"].replace("1.0.0", version)
        files["values.yaml"] = WEB["values.yaml"].replace("replicas", key)
        workspace.chart(f"../mirror/web-{version}", files)
    for text, name in re.findall(r"^```yaml\n(# (\S+)\n.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        if name != "harness.yaml":
            workspace.write(name, text)
    examples = re.findall(
        r"^```shell-session\n\$ helm-harness (.*?)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL
    )
    assert examples
    for command, output in examples:
        _, printed = workspace.run(*shlex.split(command), "--offline")
        pattern = ".*".join(re.escape(part.strip()) for part in output.split("..."))
        assert re.fullmatch(pattern, printed.strip(), re.DOTALL), printed
