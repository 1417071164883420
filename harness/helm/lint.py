"""One run of `helm lint`."""

import re
from pathlib import Path
from typing import NamedTuple

from harness.chart.values import CaseValues, values_arguments
from harness.helm.program import Helm
from harness.helm.template import scratch_folder
from harness.model import Case

_MESSAGE = re.compile(r"^\[(\w+)\] (.*?): (.*?)(?=^\[[A-Z]+\] |^\d+ chart\(s\)|\Z)", re.MULTILINE | re.DOTALL)
_FIRST_WITH_KUBE_VERSION = (3, 14)


class LintMessage(NamedTuple):
    level: str
    """INFO, WARNING or ERROR."""
    file: str
    """Inside the chart; a folder or empty where Helm names no one file."""
    text: str


def helm_lint(helm: Helm, chart: Path, case: Case, values: CaseValues) -> list[LintMessage]:
    """Raises ProcessStopped."""
    with scratch_folder() as folder:
        arguments = [
            "lint",
            f"--namespace={case.namespace}",
            *values_arguments(case, values, folder),
        ]
        if helm.numbers >= _FIRST_WITH_KUBE_VERSION:
            arguments.append(f"--kube-version={case.cluster.version.full}")
        printed = helm.run([*arguments, "--", chart], folder).stdout
    return [
        LintMessage(
            level,
            "" if file == str(chart) else file,
            " ".join(text.replace(str(chart), case.chart.label).split()),
        )
        for level, file, text in _MESSAGE.findall(printed)
    ]
