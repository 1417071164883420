"""The flags that say how to run, and the session that they open."""

import argparse
from contextlib import AbstractContextManager
from pathlib import Path

from harness.cli.selection import parsed_by, selection_from
from harness.engine.options import Options, usable_cores
from harness.engine.session import Session, open_session
from harness.model import Severity
from harness.plan.planner import make_plan


def add_run_arguments(parser: argparse.ArgumentParser, *, rendering: bool = True) -> None:
    add = parser.add_argument_group("running").add_argument
    add("-j", "--jobs", type=parsed_by(positive), metavar="N", help="processes (default: one for each core)")
    add("--offline", action="store_true", help="never download a program or a dependency")
    if rendering:
        add("--helm-version", metavar="V", help="such as 3, 3.19 or 4; installed if it is not at hand")
        add("--no-cache", action="store_true", help="neither read nor write cached renders and results")


def add_judging_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("judging").add_argument
    add("--fail-on", choices=["error", "warning"], default="error", help="(default: error)")
    add("--pack", action="append", metavar="NAME", help="turn on a bundled policy pack; repeatable")
    add("--server", action="store_true", help="also ask a real kube-apiserver, started on loopback")
    add("--baseline", type=Path, metavar="FILE", help="fail only on findings that are not in this file")


def options_from(arguments: argparse.Namespace) -> Options:
    """From whichever of the flags the command has."""
    given = vars(arguments)
    return Options(
        jobs=given.get("jobs") or usable_cores(),
        cache=not given.get("no_cache"),
        offline=bool(given.get("offline")),
        helm_version=given.get("helm_version"),
        server=bool(given.get("server")),
        coverage=bool(given.get("coverage")) or given.get("min_coverage") is not None,
        min_coverage=given.get("min_coverage"),
        fail_on=Severity(given.get("fail_on") or "error"),
    )


def session_from(arguments: argparse.Namespace) -> AbstractContextManager[Session]:
    return open_session(make_plan(selection_from(arguments)), options_from(arguments))


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"{text!r} is not a whole number above 0")
    return int(text)
