"""Finds mounted scripts that are run as programs without the mode for it."""

import posixpath
import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any, NamedTuple

from harness.kube.flags import command_line
from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Finding, Release, Severity
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.index.workloads import Workloads, command_lines
from harness.rules.rule import Rule, check
from harness.rules.runtime.users import security_setting

SCRIPT_MODE = Rule(
    "runtime/script-mode",
    Severity.ERROR,
    "A container runs a file from a ConfigMap or Secret that its user may not execute. It is a warning if "
    "the container may work without that command.",
    "set `defaultMode: 0755` on the volume, or pass the file to its interpreter",
    "command: [/scripts/start.sh]\n# ...and the volume at /scripts has the default mode, 0644",
)

_DEFAULT_MODE = 0o644
_SCRIPT_PATH = re.compile(r"/(?:.*/)?[^./]+|/.*\.(?:sh|bash|py|pl|rb)")
_BEFORE_PROGRAM = re.compile(r"exec|if|then|elif|else|while|until|do|!|\{|nohup|time|\w+=.*", re.DOTALL)


class _Program(NamedTuple):
    path: FieldPath
    file: str
    essential: bool


@check(SCRIPT_MODE)
def script_modes(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        volumes = {dig_text(volume, "name"): volume for volume in dig_list(pod.spec, "volumes")}
        for container in pod.containers:
            mounted = (volumes.get(dig_text(m, "name")) for m in dig_list(container.body, "volumeMounts"))
            if not any(map(_source_of, mounted)):
                continue
            reported = set()
            for path, file, essential in _programs(container):
                mode = None if file in reported else _mode(container, volumes, file)
                if mode is not None and not mode & _execute_bits(pod, container):
                    reported.add(file)
                    whom = "only its owner, root, or its group" if mode & 0o111 else "nobody"
                    message = (
                        f"container {dig_text(container.body, 'name')!r} runs {file}, but its mode "
                        f"{mode:04o} lets {whom} execute it"
                    )
                    severity = None if essential else Severity.WARNING
                    yield SCRIPT_MODE.finding(pod.owner, path, message, severity=severity)


def _programs(container: Container) -> Iterator[_Program]:
    """Yield the files that the container's command, probes and lifecycle hooks execute."""
    folder = dig_text(container.body, "workingDir")
    for runner in command_lines(container):
        commands = command_line(runner).commands
        for words in commands:
            # Without a `command`, the image's entry point decides what the arguments mean.
            if not words[0].in_script and words[0].path != (*runner.path, "command", 0):
                continue
            program = next(dropwhile(lambda word: _BEFORE_PROGRAM.fullmatch(word.text), words), None)
            if program and program.known and "/" in program.text:
                alone = len(commands) == 1 or not program.in_script
                essential = alone and "command" in runner.body and "preStop" not in runner.path
                # In a longer script, the word may be an item of an array, or follow a `cd`.
                if alone or _SCRIPT_PATH.fullmatch(program.text):
                    file = posixpath.normpath(posixpath.join(folder, program.text))
                    yield _Program(program.path, file, essential)


def _source_of(volume: Any) -> Any:
    return dig_map(volume, "configMap") or dig_map(volume, "secret") or dig_map(volume, "projected")


def _mode(container: Container, volumes: dict[str, Any], file: str) -> int | None:
    """Return the mode of a file in the container, if a ConfigMap or a Secret supplies it."""
    mounts = {
        posixpath.normpath(dig_text(mount, "mountPath")): mount
        for mount in dig_list(container.body, "volumeMounts")
    }
    folder = max((each for each in mounts if f"{file}/".startswith(f"{each}/")), key=len, default=None)
    source = folder and _source_of(volumes.get(dig_text(mounts[folder], "name")))
    if not folder or not source or dig(mounts[folder], "subPathExpr"):
        return None
    inside = posixpath.normpath(f"./{dig_text(mounts[folder], 'subPath')}{file[len(folder) :]}")
    items = (
        *select(source, "items", "*"),
        *select(source, "sources", "*", "configMap", "items", "*"),
        *select(source, "sources", "*", "secret", "items", "*"),
    )
    own = [dig(item, "mode") for _, item in items if posixpath.normpath(dig_text(item, "path")) == inside]
    mode = next(mode for mode in (*own, source.get("defaultMode"), _DEFAULT_MODE) if mode is not None)
    return mode if type(mode) is int else None


def _execute_bits(pod: Pod, container: Container) -> int:
    """Return the bits of a mode of which one may let the container execute a file that root owns."""
    user, group = (security_setting(pod, container, field)[1] for field in ("runAsUser", "runAsGroup"))
    if not user:
        return 0o111
    groups = dig_list(pod.spec, "securityContext", "supplementalGroups")
    in_group = not group or 0 in groups or dig(pod.spec, "securityContext", "fsGroup") is not None
    return 0o011 if in_group else 0o001
