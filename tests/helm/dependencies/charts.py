"""Small charts that say who they are, and a way to see which of them a render holds."""

import json
import re

from tests.support import cli, json_report, write_chart

SIGNATURE = """
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Chart.Name }}
      labels: {is: "{{ .Chart.Name }}-{{ .Chart.Version }}"}
"""


def chart(folder, *needs, version="1.0.0", name=None, files=None):
    """Each of `needs` is (name, version, repository), and may end with an alias."""
    lines = [
        json.dumps(dict(zip(("name", "version", "repository", "alias"), need, strict=False)))
        for need in needs
    ]
    dependencies = "dependencies:\n" + "".join(f"  - {line}\n" for line in lines) if needs else ""
    metadata = f"apiVersion: v2\nname: {name or folder.name}\nversion: {version}\n{dependencies}"
    return write_chart(folder, {"Chart.yaml": metadata, "templates/is.yaml": SIGNATURE, **(files or {})})


def render(folder, *flags, env=None):
    """The charts in the render of `folder`, and what was said on the way."""
    done = cli("render", *flags, cwd=folder, env=env)
    assert done.returncode == 0, done.stderr
    return sorted(re.findall(r'is: "(.*)"', done.stdout)), done.stderr


def only_finding(folder, *flags, env=None):
    (finding,) = json_report("check", *flags, cwd=folder, env=env)["findings"]
    assert finding["rule"] == "render/missing-dependency"
    return finding
