"""One run of `helm template`."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from harness.helm.output import split_outputs
from harness.helm.program import Helm, limits
from harness.helm.target import Target
from harness.model import HarnessError, RenderRequest
from harness.model.values import LoadedValues
from harness.system.processes import Finished, ProcessStopped

_FIRST_WITH_SERVER_DRY_RUN = (3, 13)
_VALUES_WARNING = re.compile(r"[Ww]arning: (.*?(?:table|[Cc]ondition).*?)(?: \(.*)?\"?$", re.MULTILINE)
_DEBUG_LINE = re.compile(r"\n(?:\w+\.go:\d+: |level=\w+ )")


class Attempt(NamedTuple):
    outputs: list[tuple[str, str]]
    failure: str | None
    warnings: tuple[str, ...]


@contextmanager
def scratch_folder() -> Iterator[Path]:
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


def template(
    helm: Helm,
    chart: Path,
    request: RenderRequest,
    values: LoadedValues,
    cluster: Target | Sequence[str],
    debug: bool = False,
) -> Attempt:
    """`cluster` is a target to serve, or APIs to add to Helm's own list. Raises ProcessStopped."""
    with scratch_folder() as folder:
        arguments = ["template", f"--namespace={request.namespace}", "--include-crds", *["--debug"] * debug]
        arguments += values_flags(values, folder)
        names = ["--", request.release_name, str(chart)]
        if isinstance(cluster, Target):
            done = _against(cluster, helm, arguments, names, folder)
        else:
            arguments += [f"--kube-version={request.cluster.version.full}"]
            done = helm.run([*arguments, *(f"--api-versions={api}" for api in cluster), *names], folder)
    failure = _message(done.stderr).replace(str(chart), request.chart.label) if done.status else None
    if failure and "no space left on device" in failure:
        raise HarnessError(f"Helm could not write its output: {failure}")
    outputs = split_outputs(done.stdout, raw=bool(failure)) if debug or not failure else []
    return Attempt(outputs, failure, tuple(sorted(set(_VALUES_WARNING.findall(done.stderr)))))


def _against(target: Target, helm: Helm, arguments: list[str], names: list[str], folder: Path) -> Finished:
    from harness.helm.endpoint import serving

    # With --output-dir, Helm doesn't look each object up, so kinds that the cluster lacks still render.
    flags = ["--disable-openapi-validation", "--output-dir=out"]
    flags += ["--dry-run=server"] * (helm.numbers >= _FIRST_WITH_SERVER_DRY_RUN)
    flags += ["--validate"] * (helm.numbers < (4,))
    with serving(target) as kubeconfig:
        (folder / "kubeconfig").touch(0o600)
        (folder / "kubeconfig").write_text(kubeconfig)
        done = helm.run([*arguments, *flags, *names], folder, {"KUBECONFIG": str(folder / "kubeconfig")})
    if done.status:
        return done
    files = [file for file in (folder / "out").rglob("*") if file.is_file()]
    if sum(file.stat().st_size for file in files) > limits().output_bytes:
        raise ProcessStopped(f"wrote more than the limit of {limits().output_bytes >> 20} MB")
    return done._replace(stdout="".join(file.read_bytes().decode(errors="replace") for file in files))


def _message(stderr: str) -> str:
    _, marker, message = f"\n{stderr}".partition("\nError: ")
    message = _DEBUG_LINE.split(message)[0] if marker else stderr.partition("\ngoroutine ")[0]
    message = message.replace("Use --debug flag to render out invalid YAML", "").strip()
    return message or "Helm failed and said nothing"
