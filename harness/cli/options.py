"""Defines the flags that say how to run the cases, and opens the session that they ask for."""

import argparse
import re
from contextlib import AbstractContextManager
from pathlib import Path

from harness.cli.selection import parsed_by, selection_from
from harness.engine.options import Options, usable_cores
from harness.engine.session import Session, open_session, plan_for
from harness.model import Severity


def add_run_arguments(parser: argparse.ArgumentParser, *, rendering: bool = True) -> None:
    add = parser.add_argument_group("running").add_argument
    add(
        "-j",
        "--jobs",
        type=parsed_by(positive),
        metavar="N",
        help="number of worker processes (default: one for each core)",
    )
    add("--offline", action="store_true", help="never download a program or a dependency")
    add("--verbose", action="store_true", help="log each Helm command, cache hit and stage on standard error")
    if rendering:
        add(
            "--helm-version",
            metavar="V",
            help="Helm version to use, such as 3, 3.19 or 4; installed if missing",
        )
        add("--no-cache", action="store_true", help="neither read nor write cached renders and results")


def add_check_arguments(parser: argparse.ArgumentParser, *, rehearsing: bool = False) -> None:
    add = parser.add_argument_group("checking").add_argument
    add(
        "--fail-on",
        choices=["error", "warning"],
        default="error",
        help="lowest severity that fails the run (default: error)",
    )
    add("--pack", action="append", metavar="NAME", help="turn on a bundled policy pack; repeatable")
    add("--server", action="store_true", help="also ask a real kube-apiserver, started on loopback")
    if rehearsing:
        add(
            "--rehearse",
            action="store_true",
            help="also really install and upgrade, on a control plane started on loopback",
        )
    add("--baseline", type=Path, metavar="FILE", help="fail only on findings that are not in this file")


def add_snapshots_argument(parser: argparse.ArgumentParser) -> None:
    summary = "snapshot folder (default: the one that harness.yaml names)"
    parser.add_argument("--snapshots", type=Path, metavar="DIR", help=summary)


def add_coverage_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("template coverage").add_argument
    add("--coverage", action="store_true", help="report the template branches and lines that the cases reach")
    add(
        "--min-coverage",
        type=parsed_by(_percentage),
        metavar="PERCENT",
        help="fail if fewer of the template branches are reached; implies --coverage",
    )


def add_post_renderer_argument(parser: argparse.ArgumentParser) -> None:
    summary = "run the commands that helm-unittest suites name as postRenderer"
    parser.add_argument("--allow-post-renderer", action="store_true", help=summary)


def options_from(arguments: argparse.Namespace) -> Options:
    """Return the Options for whichever of these flags the command has."""
    given = vars(arguments)
    return Options(
        jobs=given.get("jobs") or usable_cores(),
        cache=not given.get("no_cache"),
        offline=bool(given.get("offline")),
        verbose=bool(given.get("verbose")),
        helm_version=given.get("helm_version"),
        server=bool(given.get("server")),
        rehearse=bool(given.get("rehearse")),
        allow_post_renderer=bool(given.get("allow_post_renderer")),
        coverage=bool(given.get("coverage")) or given.get("min_coverage") is not None,
        min_coverage=given.get("min_coverage"),
        fail_on=Severity(given.get("fail_on") or "error"),
    )


def session_from(arguments: argparse.Namespace) -> AbstractContextManager[Session]:
    options = options_from(arguments)
    return open_session(plan_for(selection_from(arguments), options), options)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f"{text!r} is not a whole number above 0")
    return int(text)


def _percentage(text: str) -> float:
    number = text.removesuffix("%")
    if not re.fullmatch(r"\d+(\.\d+)?", number) or float(number) > 100:
        raise ValueError(f"{text!r} is not a percentage from 0 to 100")
    return float(number)
