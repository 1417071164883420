"""Ends a pytest run: writes the snapshots and reports, and prints the findings that no test showed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pytest

from harness.engine.snapshots.single import write_or_report_unused
from harness.model import Finding, HarnessError
from harness.model.coverage import Coverage
from harness.model.results import Report, any_fails
from harness.plan.config import find_config
from harness.pytest_plugin.run import ItemResult, WorkerResult, unpack
from harness.pytest_plugin.sessions import run_for
from harness.report.coverage import coverage_lines
from harness.report.findings import plain_findings
from harness.report.output import format_report, save
from harness.report.terminal import printable, printable_lines, without_colour
from harness.report.wording import count, location, totals
from harness.system.files import absolute

# These leave tests out without deselecting them.
_NARROWING_OPTIONS = ("lf", "harness_shard", "harness_changed_since", "harness_kube_version")


def summarise(
    session: pytest.Session, packed: Sequence[tuple[str, str]], unfinished: set[str]
) -> tuple[list[str], bool]:
    """Return the lines to print, and whether the run fails for a reason outside its tests.

    `packed` pairs each result with its file, as node ids spell it. `unfinished` files had a failing test.
    """
    config = session.config
    results = [(unpack(text), file not in unfinished) for file, text in packed]
    lines: list[str] = []
    try:
        unused = _finish_test_snapshots(session, [each for each in results if not each[0].outcome], lines)
        reports = list(_finish_cases(config, [received for received, _ in results], lines))
        report = _merged(reports, unused)
        for name, file in config.option.harness_report:
            save(format_report(report, name), config.invocation_params.dir / file)
    except HarnessError as error:
        return [*lines, printable_lines(str(error))], True
    return [*lines, *_summary(report, verbose=config.get_verbosity() > 0)], report.failed


def _finish_test_snapshots(
    session: pytest.Session, results: Sequence[tuple[WorkerResult, bool]], lines: list[str]
) -> list[Finding]:
    root, updating = session.config.rootpath, session.config.option.harness_update
    used = {
        absolute(root / name): text for received, _ in results for name, text in received.snapshots.items()
    }
    whole = {
        absolute(root / received.file)
        for received, passed in results
        if passed and not received.partly_deselected
    }
    if _was_narrowed(session):
        whole.clear()
    deleted = {
        module
        for folder in {module.parent for module in whole}
        for stored in folder.glob("__snapshots__/*")
        if not (module := folder / f"{stored.name}.py").exists()
    }
    if updating and used:
        lines.append(f"Updated {count(len(used), 'snapshot')} of hand-written tests.")
    return write_or_report_unused(used, sorted(whole | deleted), updating=updating)


def _was_narrowed(session: pytest.Session) -> bool:
    config = session.config
    narrowed = any(getattr(config.option, name, None) for name in _NARROWING_OPTIONS)
    return bool(narrowed or session.shouldfail or any("::" in str(argument) for argument in config.args))


def _finish_cases(
    config: pytest.Config, results: Sequence[WorkerResult], lines: list[str]
) -> Iterator[Report]:
    outcomes: dict[Path, list[ItemResult]] = defaultdict(list)
    for received in results:
        if received.outcome:
            outcomes[absolute(config.rootpath / received.file)].append(received.outcome)
    # A CI job that had no case to run still needs its reports.
    if not outcomes and config.option.harness_report and (nearest := find_config(Path.cwd())):
        outcomes[nearest] = []
    for file, heard in sorted(outcomes.items()):
        run = run_for(config, file)
        report, written = run.finish(heard)
        lines += map(printable, report.notes)
        if written:
            lines.append(
                f"Snapshots: {count(len(written.written), 'file')} written, {len(written.removed)} removed."
            )
            lines += [
                printable(f"Kept the old one of {each.case}, which did not render.")
                for each in written.failures
            ]
        elif config.option.harness_update and report.cases:
            lines.append(f"The cases have no snapshots: add `snapshots: snapshots` to {file.name}.")
        yield report


def _merged(reports: Sequence[Report], others: Sequence[Finding]) -> Report:
    """Return one report for all harness.yaml files, with findings that belong to none."""
    tests = [report.tests for report in reports if report.tests is not None]
    coverages = [report.coverage for report in reports if report.coverage]
    return replace(
        reports[0] if reports else Report((), ()),
        cases=tuple(case for report in reports for case in report.cases),
        findings=(*(finding for report in reports for finding in report.findings), *others),
        skipped=tuple(case for report in reports for case in report.skipped),
        coverage=Coverage.merged(coverages) if coverages else None,
        tests=tuple(test for some in tests for test in some) if tests else None,
    )


def _summary(report: Report, *, verbose: bool) -> Iterator[str]:
    """Yield what no failing test has shown: warnings of cases that passed, and findings about the run."""
    failed = {case.id for case in (*report.cases, *(report.tests or ())) if case.fails(report.fail_on)}
    unseen = [finding for finding in report.findings if failed.isdisjoint(finding.cases)]
    for finding in sorted(unseen, key=lambda each: any_fails([each], report.fail_on)):
        if verbose or any_fails([finding], report.fail_on):
            yield f"{plain_findings([finding])}\n"
        else:
            first = finding.message.partition("\n")[0]
            yield printable(f"{location(finding)}: {finding.severity} {finding.rule}: {first}")
    yield from map(without_colour, coverage_lines(report))
    if report.cases or report.tests:
        yield totals(report)
    if any_fails(unseen, report.fail_on):
        yield "The run fails on the findings above, which belong to no one test."
