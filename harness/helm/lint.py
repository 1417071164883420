"""Runs `helm lint` once."""

import re
from pathlib import Path
from typing import NamedTuple

from harness.helm.program import Helm
from harness.helm.stderr import error_message
from harness.helm.template import scratch_folder, values_flags
from harness.model import RenderRequest
from harness.model.values import LoadedValues
from harness.system.processes import ProcessStopped

_MESSAGE = re.compile(r"^\[(\w+)\] (.*?): (.*?)(?=^\[[A-Z]+\] |^\d+ chart\(s\)|\Z)", re.MULTILINE | re.DOTALL)
_REASON = re.compile(r"^(\[ERROR\]|Error) ", re.MULTILINE)
_FIRST_WITH_KUBE_VERSION = (3, 14)


class LintMessage(NamedTuple):
    """Holds one entry of the report of `helm lint`."""

    level: str
    """The level is INFO, WARNING or ERROR."""
    file: str
    """This path lies inside the chart. It is a folder or empty if Helm names no file."""
    text: str


def helm_lint(helm: Helm, chart: Path, request: RenderRequest, values: LoadedValues) -> list[LintMessage]:
    """Return lint's messages. Raises ProcessStopped if it ends without a whole report."""
    with scratch_folder() as folder:
        arguments = [
            "lint",
            f"--namespace={request.namespace}",
            *values_flags(values, folder),
        ]
        if helm.numbers >= _FIRST_WITH_KUBE_VERSION:
            arguments.append(f"--kube-version={request.cluster.version.full}")
        done = helm.run([*arguments, "--", chart], folder)
    # Lint has finished only if it printed its summary, and a reason for any failure.
    explained = done.status == 0 or (done.status == 1 and _REASON.search(done.stdout))
    if not explained or "1 chart(s) linted" not in done.stdout + done.stderr:
        cause = error_message(done.stderr).replace(str(chart), request.chart.label)
        raise ProcessStopped(f"ended with status {done.status} and no report: {cause}")
    return [
        LintMessage(
            level,
            "" if file == str(chart) else file,
            " ".join(text.replace(str(chart), request.chart.label).split()),
        )
        for level, file, text in _MESSAGE.findall(done.stdout)
    ]
