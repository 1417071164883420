import argparse
import glob
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.cli.options import (
    add_coverage_arguments,
    add_post_renderer_argument,
    add_run_arguments,
    options_from,
)
from harness.cli.output import add_output_arguments, destinations, emit
from harness.cli.progress import progress_bar
from harness.cli.selection import parsed_by
from harness.commands.unittest import plan_suites, unittest
from harness.engine.session import open_session
from harness.model import HarnessError
from harness.plan.selection import Selection, parse_shard
from harness.report.output import save
from harness.system.files import absolute
from harness.unittest.options import SnapshotMode, SuiteOptions, configured_options
from harness.unittest.selection import select_suites

_SWITCHES = {
    ("-u", "--update-snapshot"): "replace the snapshots that differ, and remove unused ones",
    ("-s", "--with-subchart"): "also run the suites of subcharts (default; =false turns it off)",
    ("-q", "--failfast"): "stop at the first test that fails",
    ("-d", "--debugPlugin"): "save what the templates render in .debug, and log as --verbose does",
    ("--strict",): "fail on a key that the format lacks",
    ("--skip-schema-validation",): "don't check the values against values.schema.json",
    ("--color",): "print colours even into a pipe; =false never prints them",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="CHART", help="a chart, a .tgz, or a tree of charts"
    )
    add = parser.add_argument_group("as in helm-unittest").add_argument
    add(
        "-f",
        "--file",
        action="append",
        metavar="GLOB",
        help="suite files, from the chart's folder (default: tests/*_test.yaml); repeatable",
    )
    add(
        "-v",
        "--values",
        action="append",
        default=[],
        metavar="GLOB",
        help="values files for every test; repeatable",
    )
    add("--chart-tests-path", metavar="DIR", help="folder, in the chart, of a chart that renders suites")
    add("-o", "--output-file", type=Path, metavar="FILE", help="also write the results to this XML file")
    add(
        "-t",
        "--output-type",
        type=str.lower,
        choices=["junit", "nunit", "sonar", "xunit"],
        default="xunit",
        help="format of that file (default: xunit)",
    )
    for flags, summary in _SWITCHES.items():
        name = add(*flags, action="store_true", default=None, help=summary).dest
        # Go's flags take a value only after `=`, which argparse can't express with an optional value.
        for word in ("true", "false"):
            spelled = (f"{flag}={word}" for flag in flags)
            add(*spelled, dest=name, action="store_const", const=word == "true", help=argparse.SUPPRESS)
    add = parser.add_argument_group("beyond helm-unittest").add_argument
    add(
        "--validate",
        action="store_true",
        default=None,
        help="also apply the yaml/, schema/ and api/ rules to each test's output",
    )
    add("--config", type=Path, metavar="FILE", help="config file to use (default: the nearest harness.yaml)")
    add("--changed-since", metavar="REF", help="run only the suites that changes since REF can affect")
    add(
        "--shard", type=parsed_by(parse_shard), metavar="I/N", help="run only part I of N parts of the suites"
    )
    add_post_renderer_argument(parser)
    add_coverage_arguments(parser)
    add_output_arguments(parser, short_flag=False)
    add_run_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    arguments.coverage |= any(each.format == "cobertura" for each in destinations(arguments))
    if arguments.color is not None:
        os.environ["FORCE_COLOR" if arguments.color else "NO_COLOR"] = "1"
    if arguments.debugPlugin and not arguments.verbose:
        from harness.system.log import show_log

        show_log()
    selection = Selection(
        tuple(arguments.paths),
        config=arguments.config,
        changed_since=arguments.changed_since,
        shard=arguments.shard,
        offline=arguments.offline,
    )
    run_options = options_from(arguments)
    plan = plan_suites(selection, run_options)
    options = _with_flags(configured_options(plan.config), arguments)
    with open_session(plan, run_options) as session:
        suites = select_suites(session, options)
        with progress_bar("Testing", sum(len(suite.tests) for suite in suites)) as advance:
            report = unittest(session, options, suites, advance)
    if arguments.output_file:
        from harness.unittest.xml_reports import write_xml

        results = {result.id: result for result in report.tests or ()}
        save(write_xml(arguments.output_type, suites, results), arguments.output_file)
    emit(report, arguments)
    return report.exit_status


def _with_flags(options: SuiteOptions, arguments: argparse.Namespace) -> SuiteOptions:
    names = "with_subchart", "chart_tests_path", "strict", "skip_schema_validation", "validate"
    given: dict[str, Any] = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    return replace(
        options,
        files=tuple(arguments.file or options.files),
        values_files=tuple(path for pattern in arguments.values for path in _values_files(pattern)),
        snapshots=SnapshotMode.UPDATE if arguments.update_snapshot else SnapshotMode.ADD,
        fail_fast=bool(arguments.failfast),
        debug_folder=Path(".debug") if arguments.debugPlugin else None,
        **given,
    )


def _values_files(pattern: str) -> list[Path]:
    found = glob.glob(pattern, recursive=True) or glob.glob(glob.escape(pattern))  # noqa: PTH207 - may be absolute
    if not found:
        raise HarnessError("no such values file", pattern)
    return sorted(absolute(Path(name)) for name in found)
