"""What `helm harness` runs: the helm-harness on PATH, or else one that the plugin installs for itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PLUGIN = Path(__file__).resolve().parent.parent
ENVIRONMENT = PLUGIN / ".plugin-venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
COMMANDS_WITH_NAMESPACE = ("check", "validate", "render", "explore")


def install() -> None:
    print(f"helm-harness: installing into {ENVIRONMENT}", file=sys.stderr, flush=True)
    for command in (
        [sys.executable, "-m", "venv", ENVIRONMENT],
        [SCRIPTS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", PLUGIN],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            shutil.rmtree(ENVIRONMENT, ignore_errors=True)
            print(
                "helm-harness: could not install; it needs Python 3.11 or newer, with venv", file=sys.stderr
            )
            sys.exit(2)
    (ENVIRONMENT / ".gitignore").write_text("*\n")


def find_program() -> "str | None":
    return shutil.which("helm-harness", path=SCRIPTS) or shutil.which("helm-harness")


def namespace_flag(helm: str) -> "list[str]":
    """Helm keeps `--namespace` for itself. It was given if Helm has another namespace without it."""
    namespace = os.environ.pop("HELM_NAMESPACE", "default")
    if namespace == "default":
        return []
    usual = subprocess.run([helm, "env", "HELM_NAMESPACE"], capture_output=True, text=True).stdout.strip()
    return [] if namespace == usual else [f"--namespace={namespace}"]


def run(arguments: "list[str]") -> int:
    if not find_program():
        install()
    helm = os.environ.get("HELM_BIN", "helm")
    os.environ.setdefault("HELM", helm)
    if arguments and arguments[0] in COMMANDS_WITH_NAMESPACE:
        arguments[1:1] = namespace_flag(helm)
    command = [str(find_program()), *arguments]
    if sys.platform != "win32":
        os.execv(command[0], command)
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
