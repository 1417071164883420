import argparse

from harness.cli.main import COMMANDS, build_parser


def add_arguments(parser: argparse.ArgumentParser) -> None:
    import shtab

    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="shell to print the script for")
    parser.epilog = 'For bash, put this in ~/.bashrc: eval "$(helm-harness completion bash)"'


def run(arguments: argparse.Namespace) -> int:
    import shtab

    parser = build_parser(list(COMMANDS))
    for command in _commands(parser):
        for action in command._actions:
            if action.metavar and str(action.metavar).startswith(("PATH", "FILE", "DIR")):
                action.complete = shtab.FILE  # type: ignore[attr-defined]
    print(shtab.complete(parser, arguments.shell))
    return 0


def _commands(parser: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    choices = next(action.choices for action in parser._actions if action.dest == "command")
    return list(choices.values()) if isinstance(choices, dict) else []
