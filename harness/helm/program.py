"""Finds the Helm to use, and runs it cut off from the user's cluster."""

import logging
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.model import HarnessError
from harness.system import processes
from harness.system.files import stamp
from harness.system.programs import install, installed
from harness.system.store import Store, digest

_log = logging.getLogger(__name__)

TIMEOUT_VARIABLE = "HELM_HARNESS_TIMEOUT"
_PACKAGE = "kubernetes-helm"
_SMALLEST_HELM_BYTES = 30 * 2**20
_GO_CRASHED = 2
_OUT_OF_MEMORY = re.compile(r"^fatal error: .*(out of|allocate) memory", re.MULTILINE)
_MAY_BE_SECRET = re.compile(r"^(--(?:set[\w-]*|password)=).*|(://)[^/]*(?=@)", re.DOTALL)
_CLUSTER_VARIABLES = ("KUBE", "HELM_KUBE", "HELM_NAMESPACE", "HELM_DRIVER", "HELM_DEBUG", "HELM_COLOR")
_ISOLATION = {
    "KUBECONFIG": os.devnull,
    # A path that can't be a folder: no plugin is loaded, and no discovery answer is cached.
    "HELM_PLUGINS": f"{os.devnull}/none",
    "KUBECACHEDIR": f"{os.devnull}/none",
    "NO_COLOR": "1",
    "TZ": "UTC",
}
_LOCAL_WORK = {
    # Helm 4 opens these for every command, and stops if the home folder is unusable.
    "HELM_REGISTRY_CONFIG": f"{os.sep}nonexistent{os.sep}config.json",
    "DOCKER_CONFIG": f"{os.sep}nonexistent",
    # A render is short, and we run one on each core: collecting garbage and spinning threads cost a third.
    "GOGC": "off",
    "GOMEMLIMIT": "512MiB",
    "GOMAXPROCS": "1",
    # Helm spends a third of its start on loading kubectl's help texts, which it never shows. French has few.
    "LC_ALL": "",
    "LC_MESSAGES": "fr_FR.UTF-8",
}
# Nothing can listen on port 0. Go never uses a proxy for loopback, where our discovery endpoint is.
_NO_NETWORK = {
    **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], "http://127.0.0.1:0"),
    **dict.fromkeys(["NO_PROXY", "no_proxy"], ""),
}


@dataclass(frozen=True)
class Helm:
    """Runs one Helm executable."""

    path: Path
    version: str
    """This is the version as Helm prints it: `v4.2.0+g3e5ed4b`."""
    offline: bool = False

    @property
    def numbers(self) -> tuple[int, ...]:
        return _numbers(self.version)

    def run(
        self, arguments: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None
    ) -> processes.Finished:
        """Run a command that needs none of the user's logins. Raises ProcessStopped past a limit."""
        return _run(
            self.path, arguments, cwd, {**_LOCAL_WORK, **(_NO_NETWORK if self.offline else {}), **(env or {})}
        )

    def run_with_credentials(self, arguments: Sequence[str], cwd: Path) -> processes.Finished:
        """Run a command that may use the user's logins to registries."""
        return _run(self.path, arguments, cwd, {})


def find_helm(wanted: str | None = None, *, offline: bool = False, store: Store | None = None) -> Helm:
    """Return $HELM or the Helm on PATH if it has the wanted version (`3`, `3.19`), or else install one."""
    if wanted is not None and not re.fullmatch(r"v?[34](\.\d+){0,2}", wanted):
        raise HarnessError(f"unknown Helm version {wanted!r}: write it like 3, 3.19 or 4.2.0")
    named = os.environ.get("HELM")
    found = shutil.which(named or "helm")
    if named and not found:
        raise HarnessError(f"$HELM is {named!r}, which is not a program that can be run")
    version = (wanted or "4").removeprefix("v")
    # What was installed as `3` may be the `3.19` that is wanted now.
    major = installed(_PACKAGE, version[0], "helm") if "." in version else None
    for path in filter(None, (Path(found) if found else None, installed(_PACKAGE, version, "helm"), major)):
        helm = _identify(path.absolute(), store)
        if not wanted or helm.numbers[: len(_numbers(wanted))] == _numbers(wanted):
            return replace(helm, offline=offline)
    return replace(_identify(install(_PACKAGE, version, "helm", offline=offline), store), offline=offline)


def _identify(path: Path, store: Store | None) -> Helm:
    """Ask a Helm for its version. The answer is cached unless it comes from a wrapper, which may change."""
    real = path.resolve()
    if store and real.stem == "helm" and real.stat().st_size > _SMALLEST_HELM_BYTES:
        return Helm(path, store.fetch(digest("version", stamp(real)), lambda: _ask_version(path)))
    return Helm(path, _ask_version(path))


def _ask_version(path: Path) -> str:
    try:
        done = _run(path, ["version", "--short"], None, _LOCAL_WORK)
    except processes.ProcessStopped as stopped:
        raise HarnessError(f"`{path} version` {stopped}") from None
    version = re.search(r"^v?[34]\.\d+\S*", done.stdout, re.MULTILINE)
    if done.status or not version:
        said = " ".join((done.stdout + done.stderr).split())[:200]
        raise HarnessError(f"{path} is not Helm 3 or 4: `version --short` said {said!r}")
    return version[0]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.split(r"[-+]", version.removeprefix("v"))[0].split(".")))


def _run(
    path: Path, arguments: Sequence[str | Path], cwd: Path | None, env: Mapping[str, str]
) -> processes.Finished:
    _log.info("running %s", shlex.join(_MAY_BE_SECRET.sub(r"\1\2HIDDEN", str(a)) for a in (path, *arguments)))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_CLUSTER_VARIABLES)}
    done = processes.run([path, *arguments], env={**inherited, **_ISOLATION, **env}, cwd=cwd, limits=limits())
    if done.status == _GO_CRASHED and _OUT_OF_MEMORY.search(done.stderr):
        raise processes.ProcessStopped("ran out of memory")
    return done


def limits() -> processes.Limits:
    """Return the limits on one run of Helm."""
    setting = os.environ.get(TIMEOUT_VARIABLE)
    if not setting:
        return processes.Limits()
    if not re.fullmatch(r"\d+(\.\d+)?", setting):
        raise HarnessError(f"{TIMEOUT_VARIABLE} must be a number of seconds, not {setting!r}")
    return processes.Limits(seconds=float(setting))
