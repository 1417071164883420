"""Runs `helm template` once."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.helm.notes import decode_notes
from harness.helm.output import read_outputs
from harness.helm.program import Helm
from harness.helm.stderr import error_message, warnings
from harness.helm.target import TargetCluster
from harness.model import HarnessError, RenderRequest
from harness.model.render import Lookup
from harness.model.values import LoadedValues

_FIRST_WITH_SERVER_DRY_RUN = (3, 13)


class TemplateRun(NamedTuple):
    """Holds the result of one `helm template`."""

    outputs: dict[str, str]
    """This maps Helm's name for each template to its output."""
    error: str | None
    warnings: tuple[str, ...]
    invalid_output: str = ""
    """This is what --debug printed after a failure."""
    place: tuple[str, int] | tuple[()] = ()
    """This is the file and line of the `required` or `fail` that failed, if `error` names another."""
    lookups: tuple[Lookup, ...] = ()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary working folder for Helm."""
    try:
        with tempfile.TemporaryDirectory(prefix="helm-harness-") as folder:
            yield Path(folder)
    except OSError as error:
        raise HarnessError(
            f"cannot work in {error.filename or 'a temporary folder'}: {error.strerror}"
        ) from None


def values_flags(values: LoadedValues, folder: Path) -> tuple[str, ...]:
    """Write the values' files to Helm's working folder, and return the flags that name them."""
    for name, content in values.helm_files.items():
        (folder / name).write_bytes(content)
    return values.helm_flags


@contextmanager
def cluster_access(
    helm: Helm, target: TargetCluster | None, folder: Path
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Serve the target, if any, and yield the flags and variables with which `helm template` asks it."""
    if target is None:
        yield [], {}
        return
    from harness.helm.endpoint import serving

    flags = ["--disable-openapi-validation"] + ["--validate"] * (helm.numbers < (4,))
    flags += ["--dry-run=server"] * (helm.numbers >= _FIRST_WITH_SERVER_DRY_RUN)
    kubeconfig = folder / "kubeconfig"
    kubeconfig.touch(0o600)
    with serving(target) as text:
        kubeconfig.write_text(text)
        yield flags, {"KUBECONFIG": str(kubeconfig)}


def helm_template(
    helm: Helm,
    chart: Path,
    request: RenderRequest,
    values: LoadedValues,
    target: TargetCluster | None,
    debug: bool = False,
    apis: Iterable[str] = (),
) -> TemplateRun:
    """Render a chart against a served `target`, or else against no cluster. Raises ProcessStopped.

    With no cluster, Helm adds `apis` to its own list.
    """
    with scratch_folder() as folder, cluster_access(helm, target, folder) as (flags, env):
        # With --output-dir, no text of the chart can pass for the header of another template. Nor does Helm
        # look each object up, so kinds that the cluster lacks still render.
        arguments = ["template", f"--namespace={request.namespace}", "--include-crds", "--output-dir=out"]
        arguments += ["--debug"] * debug
        arguments += *flags, *values_flags(values, folder)
        if not target:
            arguments.append(f"--kube-version={request.cluster.version.full}")
            arguments += (f"--api-versions={api}" for api in apis)
        done = helm.run([*arguments, "--", request.release_name, chart], folder, env)
        if done.status == 0:
            return TemplateRun(decode_notes(read_outputs(folder / "out")), None, warnings(done.stderr))
    error = error_message(done.stderr).replace(str(chart), request.chart.label)
    if "no space left on device" in error:
        raise HarnessError(f"Helm could not write its output: {error}")
    return TemplateRun({}, error, warnings(done.stderr), done.stdout if debug else "")
