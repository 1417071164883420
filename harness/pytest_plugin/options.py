"""Defines pytest's `--harness-*` options, each like the flag of `helm-harness check` with that name."""

from argparse import ArgumentTypeError

import pytest

# Not imported from the planner, which would cost every pytest run the time to load it.
CONFIG_NAMES = ("harness.yaml", "harness.yml")


def add_options(parser: pytest.Parser) -> None:
    """Add the options. Their values stay strings and numbers, since xdist sends them to its workers."""
    add = parser.getgroup("helm-harness").addoption
    add("--harness-update", action="store_true", help="write snapshots, and remove unused ones")
    add(
        "--harness-kube-version",
        action="extend",
        type=_versions,
        default=[],
        metavar="V",
        help="Kubernetes version to check, instead of those in harness.yaml; repeatable",
    )
    add("--harness-helm-version", metavar="V", help="Helm version to use, such as 3, 3.19 or 4")
    add("--harness-changed-since", metavar="REF", help="run only the cases that changes since REF can affect")
    add("--harness-shard", type=_shard, metavar="I/N", help="run only part I of N equal parts of the cases")
    add(
        "--harness-fail-on",
        choices=["error", "warning"],
        default="error",
        help="lowest severity that fails a case (default: error)",
    )
    add("--harness-server", action="store_true", help="also ask a real kube-apiserver")
    add("--harness-rehearse", action="store_true", help="also really install and upgrade each case")
    add("--harness-allow-post-renderer", action="store_true", help="run the postRenderer commands of suites")
    add("--harness-offline", action="store_true", help="never download a program or a dependency")
    add("--harness-no-cache", action="store_true", help="neither read nor write cached renders and results")
    add("--harness-coverage", action="store_true", help="report the template branches that the cases reach")
    add(
        "--harness-min-coverage",
        type=_percentage,
        metavar="PERCENT",
        help="fail if fewer of the template branches are reached; implies --harness-coverage",
    )
    add(
        "--harness-report",
        action="append",
        type=_report,
        default=[],
        metavar="FORMAT=FILE",
        help="write a report, such as sarif=out.sarif; repeatable",
    )


def _versions(text: str) -> list[str]:
    from harness.model import KubeVersion

    try:
        return [version for version in text.split(",") if KubeVersion.parse(version)]
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def _shard(text: str) -> tuple[int, int]:
    from harness.plan.selection import parse_shard

    try:
        return parse_shard(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def _percentage(text: str) -> float:
    number = text.removesuffix("%")
    if not number.replace(".", "", 1).isdecimal() or float(number) > 100:
        raise ArgumentTypeError(f"{text!r} is not a percentage from 0 to 100")
    return float(number)


def _report(text: str) -> tuple[str, str]:
    from harness.report.output import format_names

    name, _, file = text.partition("=")
    if name not in format_names() or not file:
        raise ArgumentTypeError(f"write FORMAT=FILE, where FORMAT is one of {', '.join(format_names())}")
    return name, file
