"""Defines the flags that say what to render, which most commands share."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from harness.chart.references import is_url, parse_reference
from harness.chart.set_values import parse_argument
from harness.model import HarnessError, KubeVersion
from harness.model.values import SetArgument, Values
from harness.plan.selection import Selection, parse_shard

T = TypeVar("T")

_SET_HELP = {
    "--set": ("KEY=VALUE", "set a value, as in Helm"),
    "--set-string": ("KEY=TEXT", "set a value that stays a string, as in Helm"),
    "--set-json": ("KEY=JSON", "set a value from JSON, as in Helm"),
    "--set-file": ("KEY=FILE", "set a value to the content of a file, as in Helm"),
    "--set-literal": ("KEY=TEXT", "set a string in which commas and backslashes mean nothing, as in Helm"),
}


def parsed_by(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Return an argparse type that shows the ValueError's own message."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def add_cluster_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the target").add_argument
    add("--config", type=Path, metavar="FILE", help="config file to use (default: the nearest harness.yaml)")
    add(
        "--kube-version",
        action="extend",
        type=parsed_by(_versions),
        metavar="V",
        help="Kubernetes version to check, such as 1.30; repeatable",
    )
    add(
        "--api-versions",
        action="extend",
        type=_names,
        metavar="GV",
        help="extra group/version[/Kind] that the cluster serves; repeatable",
    )
    add("--cluster", metavar="NAME", help="cluster to render for, as named in harness.yaml")
    add("-n", "--namespace", metavar="NAME", help="namespace of the release (default: default)")


def add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "charts",
        nargs="*",
        metavar="PATH",
        help="a chart, a .tgz, a tree of charts or releases, oci://... or a URL",
    )
    add = parser.add_argument_group("charts from elsewhere").add_argument
    add("--version", dest="chart_version", default="", metavar="V", help="version or range of a remote chart")
    add("--repo", default="", metavar="URL", help="chart repository in which PATH is a chart's name")
    add("--mirror", type=Path, metavar="DIR", help="folder of charts that stand in for any repository's")
    add_cluster_arguments(parser)
    add = parser.add_argument_group("the cases").add_argument
    add(
        "-f",
        "--values",
        action="append",
        type=Path,
        metavar="FILE",
        help="values file, as in Helm; replaces a chart's cases with one",
    )
    for flag, (metavar, summary) in _SET_HELP.items():
        parse = parsed_by(partial(_set_argument, flag))
        add(flag, dest="set_arguments", action="append", type=parse, metavar=metavar, help=summary)
    add("--release-name", metavar="NAME", help="name of the release (default: r)")
    add(
        "--case",
        action="append",
        metavar="GLOB",
        help="run only the cases with this id or name; * is any text",
    )
    add("--changed-since", metavar="REF", help="run only the cases that changes since REF can affect")
    add(
        "--shard",
        type=parsed_by(parse_shard),
        metavar="I/N",
        help="run only part I of N equal parts of the cases",
    )


def selection_from(arguments: argparse.Namespace) -> Selection:
    """Return the Selection for whichever of these flags the command has."""
    given = vars(arguments)
    for file in given.get("values") or ():
        if not file.is_file():
            raise HarnessError("not a regular file" if file.exists() else "no such values file", file)
    names, version, repository = (
        given.get("charts") or (),
        given.get("chart_version", ""),
        given.get("repo", ""),
    )
    remote = [name for name in names if repository or is_url(name)]
    if (version or repository) and not remote:
        raise HarnessError("--version and --repo need a remote chart: oci://..., or a name with --repo")
    return Selection(
        references=tuple((name, parse_reference(name, repository, version)) for name in remote),
        mirror=given.get("mirror"),
        paths=tuple(Path(name) for name in names if name not in remote),
        config=given.get("config"),
        kube_versions=tuple(given.get("kube_version") or ()),
        values=Values(tuple(given.get("values") or ()), arguments=tuple(given.get("set_arguments") or ())),
        api_versions=tuple(given.get("api_versions") or ()),
        cluster=given.get("cluster"),
        release_name=given.get("release_name"),
        namespace=given.get("namespace"),
        case_patterns=tuple(given.get("case") or ()),
        changed_since=given.get("changed_since"),
        shard=given.get("shard"),
        snapshots=given.get("snapshots"),
        baseline=given.get("baseline"),
        packs=tuple(given.get("pack") or ()),
        crds=tuple(given.get("crds") or ()),
        offline=bool(given.get("offline")),
    )


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _versions(text: str) -> list[KubeVersion]:
    return [KubeVersion.parse(name) for name in text.split(",")]


def _set_argument(flag: str, text: str) -> SetArgument:
    argument = SetArgument(flag, text)
    parse_argument(argument)
    return argument
