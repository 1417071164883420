"""Finds variables that nothing expands, in a container's command, arguments and environment."""

import re
from collections.abc import Iterator

from harness.kube.flags import command_line, references
from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity, Trait
from harness.model.paths import dig_list, dig_text, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.workloads import Workloads, container_texts, containers_of
from harness.rules.names import typo_of
from harness.rules.ref.container_ports import gets_sidecar
from harness.rules.ref.keys import keys_of
from harness.rules.rule import Rule, check, unversioned_check

UNDEFINED = Rule(
    "flag/undefined-variable",
    Severity.ERROR,
    "`$(NAME)` names no variable of the container, or one that `env` defines only later, so it stays as it "
    "is. In a script or a variable, which the program may expand itself, it is a warning.",
    "define it in `env`, above its use; the image's own variables don't count; `$$(NAME)` is literal text",
    "args: [--node=$(NODE_NAME)]   # and env has no NODE_NAME",
)
SHELL_VARIABLE = Rule(
    "flag/shell-variable",
    Severity.WARNING,
    "A flag uses one of the container's variables as `$NAME` or `${NAME}`, but no shell runs to expand it.",
    "write `$(NAME)`, which the kubelet expands",
    "command: [/app, --advertise=${POD_IP}]",
)
DUPLICATE = Rule(
    "flag/duplicate-variable",
    Severity.WARNING,
    "A container's `env` defines one name twice. The last hides the first, and server-side apply, which "
    "Helm 4 uses, refuses the object.",
    "define it once; let the value that adds the second replace the first",
    "env:\n  - {name: LOG_LEVEL, value: info}\n  - {name: LOG_LEVEL, value: debug}",
    traits=(Trait.DUPLICATE,),
)

# `$(date)` is for a shell, and the kubelet adds variables for each Service.
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")
_OF_A_SERVICE = re.compile(r".+_SERVICE_(?:HOST|PORT).*|.+_PORT_\d+_(?:TCP|UDP).*|KUBERNETES_PORT")
_SHELL_STYLE = re.compile(r"(?<!\$)\$\{?([A-Z][A-Z0-9_]*)")


@check(UNDEFINED, SHELL_VARIABLE)
def variables(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        for container in pod.containers:
            if texts := [(path, text) for path, text in container_texts(container) if "$" in text]:
                yield from _undefined(release, pod, container, texts)
                yield from _shell_style(pod, container)


@unversioned_check(DUPLICATE)
def duplicate_variables(manifest: Manifest) -> Iterator[Finding]:
    for container in containers_of(manifest):
        seen: dict[str, FieldPath] = {}
        for path, name in select(container.body, "env", "*", "name", at=container.path):
            if isinstance(name, str) and name and (first := seen.setdefault(name, path)) != path:
                message = f"{name} is defined again, which hides env[{first[-2]}]"
                yield DUPLICATE.finding(manifest, path, message)


def _undefined(
    release: Release, pod: Pod, container: Container, texts: list[tuple[FieldPath, str]]
) -> Iterator[Finding]:
    imported = _imported(release, pod, container)
    if imported is None:
        return
    positions: dict[str, int] = {}
    for position, entry in enumerate(dig_list(container.body, "env")):
        positions.setdefault(dig_text(entry, "name"), position)
    for path, text in texts:
        in_env = path[-1] == "value"
        for name in dict.fromkeys(references(text)):
            if name in positions and in_env and positions[name] > int(path[-2]) and name not in imported:
                message = f"$({name}) is not expanded: env defines {name} only later"
                yield UNDEFINED.finding(pod.owner, path, message)
            elif (
                name not in positions
                and name not in imported
                and _must_define(name)
                and not gets_sidecar(pod)
            ):
                meant = typo_of(name, positions)
                message = f"$({name}) is not expanded: the container defines no {name}"
                message += f"; did you mean {meant}?" if meant else ""
                certain = meant or (not in_env and text.startswith("-") and not any(map(str.isspace, text)))
                severity = None if certain else Severity.WARNING
                yield UNDEFINED.finding(pod.owner, path, message, severity=severity)


def _must_define(name: str) -> bool:
    return bool(_VARIABLE.fullmatch(name)) and not _OF_A_SERVICE.fullmatch(name)


def _imported(release: Release, pod: Pod, container: Container) -> set[str] | None:
    """Return the variables that `envFrom` brings, or None if some of them are unknown."""
    names: set[str] = set()
    for source in dig_list(container.body, "envFrom"):
        secret, config = dig_text(source, "secretRef", "name"), dig_text(source, "configMapRef", "name")
        kind = "Secret" if secret else "ConfigMap"
        target = release.derived(Inventory).find(kind, release.namespace_of(pod.owner), secret or config)
        keys = keys_of(release, target) if target else None
        if keys is None:
            return None
        names.update(dig_text(source, "prefix") + key for key in keys)
    return names


def _shell_style(pod: Pod, container: Container) -> Iterator[Finding]:
    defined = {dig_text(entry, "name") for entry in dig_list(container.body, "env")}
    for flag in command_line(container).flags:
        if flag.word.in_script or not flag.joined or any(map(str.isspace, flag.word.text)):
            continue
        if used := [name for name in _SHELL_STYLE.findall(flag.value or "") if name in defined]:
            message = f"--{flag.name} gets the text ${used[0]}, not the variable's value"
            yield SHELL_VARIABLE.finding(pod.owner, flag.path, message, hint=f"write $({used[0]})")
