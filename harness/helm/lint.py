"""One run of `helm lint`."""

import re
from pathlib import Path
from typing import NamedTuple

from harness.helm.program import Helm
from harness.helm.template import scratch_folder, values_flags
from harness.model import RenderRequest
from harness.model.values import LoadedValues

_MESSAGE = re.compile(r"^\[(\w+)\] (.*?): (.*?)(?=^\[[A-Z]+\] |^\d+ chart\(s\)|\Z)", re.MULTILINE | re.DOTALL)
_FIRST_WITH_KUBE_VERSION = (3, 14)


class LintMessage(NamedTuple):
    level: str
    """INFO, WARNING or ERROR."""
    file: str
    """Inside the chart; a folder or empty where Helm names no one file."""
    text: str


def helm_lint(helm: Helm, chart: Path, request: RenderRequest, values: LoadedValues) -> list[LintMessage]:
    """Raises ProcessStopped."""
    with scratch_folder() as folder:
        arguments = [
            "lint",
            f"--namespace={request.namespace}",
            *values_flags(values, folder),
        ]
        if helm.numbers >= _FIRST_WITH_KUBE_VERSION:
            arguments.append(f"--kube-version={request.cluster.version.full}")
        printed = helm.run([*arguments, "--", chart], folder).stdout
    return [
        LintMessage(
            level,
            "" if file == str(chart) else file,
            " ".join(text.replace(str(chart), request.chart.label).split()),
        )
        for level, file, text in _MESSAGE.findall(printed)
    ]
