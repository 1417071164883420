"""Reads what Helm wrote for each template, the same for Helm 3 and Helm 4."""

import os
import re
from pathlib import Path

from harness.chart.tree import chart_tree
from harness.helm.actions import MARK
from harness.helm.program import limits
from harness.model import ChartSource
from harness.system.processes import ProcessStopped


def read_outputs(folder: Path) -> dict[str, str]:
    """Return the text of each template in Helm's --output-dir, sorted by name. Raises ProcessStopped."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    files = {"/".join(path.parts[len(folder.parts) :]): path for path in paths}
    if sum(file.stat().st_size for file in files.values()) > limits().output_bytes:
        raise ProcessStopped(f"wrote more than the limit of {limits().output_bytes >> 20} MB")
    outputs = {}
    for name, file in sorted(files.items()):
        text = file.read_bytes().decode(errors="replace")
        _, *documents = f"\n{text}".split(f"\n---\n# Source: {name}\n")
        # Helm 3 trims each document, and Helm 4 doesn't.
        outputs[name] = "---\n".join(document.rstrip() + "\n" for document in documents)
    return outputs


def split_invalid_outputs(stream: str, source: ChartSource) -> dict[str, str]:
    """Return the untrimmed text of each template, which --debug prints when one of them isn't YAML."""
    names = [f"{node.path}/{name}" for node in chart_tree(source).walk() for name in node.source.templates]
    header = rf"\n---\n# Source: ({'|'.join(map(re.escape, names))})(?=\n)"
    _, *parts = re.split(header, "\n" + stream)
    outputs: dict[str, str] = {}
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        if MARK not in name:
            outputs.setdefault(name, text[1:] + "\n")  # Hooks are printed a second time.
    return dict(sorted(outputs.items()))


def file_of(source: ChartSource, name: str) -> str:
    """Return the path that reports print for the template that Helm calls `name`."""
    chart, inside = chart_tree(source).find_file(name)
    return chart.label_of(inside)
