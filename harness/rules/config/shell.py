"""Checks the syntax of shell scripts in commands, ConfigMaps and Secrets."""

import re
from collections.abc import Iterator

from harness.kube.embedded import EmbeddedFile, embedded_files
from harness.kube.pods import Container
from harness.kube.shell import script_index
from harness.languages.fault import SyntaxFault, describe
from harness.model import FieldPath, Finding, Release, Severity
from harness.model.paths import select
from harness.rules.causes import once_per_cause
from harness.rules.index.workloads import Workloads, command_lines
from harness.rules.rule import Rule, check

SHELL_SYNTAX = Rule(
    "config/shell-syntax",
    Severity.WARNING,
    "A shell script in a command, a probe, a ConfigMap or a Secret does not parse.",
    "look at the rendered script: trimming may have joined two lines, or a condition left a block empty",
    "command: [sh, -c, 'until ready; do sleep 1; doneserve']",
)

_SHELL = re.compile(r"(?:^|[/ ])(?:ba|da|a)?sh\b")
_PLACEHOLDER = re.compile(r"\{\{|\{%|<%|<[A-Z][A-Z_-]{1,99}>")
_BATS_TEST = re.compile(r"^[ \t]*+@test ", re.MULTILINE)
_PLAIN_COMMAND = re.compile(r"[\w ./=:,@%+-]*+\n?")


@check(SHELL_SYNTAX)
def shell_syntax(release: Release) -> Iterator[Finding]:
    return once_per_cause(_faulty_scripts(release))


def _faulty_scripts(release: Release) -> Iterator[tuple[str, Finding]]:
    for pod in release.derived(Workloads).pods:
        for runner in (each for container in pod.containers for each in command_lines(container)):
            for path, script in _inline_script(runner):
                if fault := _fault(script):
                    message = describe("the script is not valid shell", script, fault)
                    yield script, SHELL_SYNTAX.finding(pod.owner, path, message)
    for file in filter(_is_script, release.derived(embedded_files)):
        if fault := _fault(file.text):
            message = describe(f"{file.key} is not valid shell", file.text, fault, secret=file.secret)
            line = file.output_line(fault.line)
            yield file.text, SHELL_SYNTAX.finding(file.owner, file.path, message, output_line=line)


def _inline_script(runner: Container) -> Iterator[tuple[FieldPath, str]]:
    """Yield the script of `sh -c SCRIPT`, if the command has that form."""
    items = [
        item for field in ("command", "args") for item in select(runner.body, field, "*", at=runner.path)
    ]
    words = [word if isinstance(word, str) else "" for _, word in items]
    index = script_index(words)
    if index is not None and any(map(_SHELL.search, words[:index])):
        # The kubelet turns `$$` into `$`.
        yield items[index][0], words[index].replace("$$(", "$(").replace("$${", "${")


def _is_script(file: EmbeddedFile) -> bool:
    if file.text.startswith("#!"):
        return bool(_SHELL.search(file.text[:200].partition("\n")[0]))
    return file.key.endswith((".sh", ".bash"))


def _fault(script: str) -> SyntaxFault | None:
    if _PLAIN_COMMAND.fullmatch(script) or _PLACEHOLDER.search(script) or _BATS_TEST.search(script):
        return None
    from harness.languages.shell import shell_fault

    return shell_fault(script)
