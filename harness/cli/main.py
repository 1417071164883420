"""Parses the command line and runs a command. Only that one is imported, so `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from harness import __version__

COMMANDS = {
    "check": "render every case, and check it",
    "validate": "check manifests that are already rendered",
    "update": "write snapshots and remove unused ones, or write a baseline",
    "diff": "show what the working tree changes in the rendered output, and its upgrade risks",
    "explore": "search the values for failures",
    "unittest": "run helm-unittest's suites",
    "render": "print what the cases render",
    "list": "list the cases",
    "rules": "list the rules, explain one, or test policies",
    "init": "write a harness.yaml and a workflow for this repository",
    "completion": "print a completion script for a shell",
}
_EPILOG = "Exit status: 0 passed, 1 findings at or above --fail-on, 2 bad input, or a check could not run."


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """Return a parser that knows the arguments of `commands`, and only the names of the others."""
    parser = argparse.ArgumentParser(
        prog="helm-harness", description="Check Helm charts as a real cluster would.", epilog=_EPILOG
    )
    parser.add_argument("--version", action="version", version=f"helm-harness {__version__}")
    choices = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = choices.add_parser(name, help=summary, description=description, allow_abbrev=False)
        if name in commands:
            module = import_module(f"harness.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, parser=command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        arguments = _parse(words)
        from harness.cli.errors import guarded
        from harness.system.log import show_log

        if vars(arguments).get("verbose"):
            show_log()

        return guarded(lambda: arguments.run(arguments))
    except KeyboardInterrupt:
        print("helm-harness: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # Python flushes again on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _parse(words: list[str]) -> argparse.Namespace:
    parser = build_parser(words[:1])
    arguments, unknown = parser.parse_known_args(words)
    if unknown and hasattr(arguments, "parser"):
        # Paths on both sides of a flag, or a mistake that the command's own usage should explain.
        mixed: argparse.Namespace = arguments.parser.parse_intermixed_args(words[1:])
        return mixed
    return parser.parse_args(words) if unknown else arguments
