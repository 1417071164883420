"""The end of a pytest run: writes snapshots and reports, and says what only the whole run can tell."""

import base64
import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from harness.model import HarnessError
from harness.pytest_plugin.pipelines import pipeline_for
from harness.report.coverage import coverage_lines
from harness.report.findings_text import plain_findings
from harness.report.results import Report, any_fails
from harness.report.terminal import printable_lines, without_colour
from harness.report.wording import count, totals
from harness.report.writing import formatted, save
from harness.run.piecemeal import Outcome
from harness.run.single_snapshots import settle_files

_NARROWING_OPTIONS = (
    *("keyword", "markexpr", "deselect", "lf", "stepwise"),
    *("harness_shard", "harness_changed_since", "harness_kube_version"),
)


def pack(outcome: Outcome | None, snapshots: dict[Path, str | None], module: Path) -> str:
    """Paths are relative, since a worker's checkout may lie elsewhere."""
    relative = {path.relative_to(module.parent).as_posix(): text for path, text in snapshots.items()}
    return base64.b64encode(pickle.dumps((outcome, relative))).decode()


def close(
    session: pytest.Session, parcels: Sequence[tuple[str, str]], unfinished: set[str]
) -> tuple[list[str], bool]:
    """The lines to print, and whether the run fails beyond its tests."""
    config, root = session.config, session.config.rootpath
    outcomes: dict[Path, list[Outcome]] = defaultdict(list)
    snapshots: dict[Path, str | None] = {}
    modules = set()
    for file, parcel in parcels:
        outcome, used = pickle.loads(base64.b64decode(parcel))
        if outcome:
            outcomes[root / file].append(outcome)
        elif file not in unfinished and _ran_whole_modules(session):
            modules.add(root / file)
        snapshots |= {(root / file).parent / name: text for name, text in used.items()}
    try:
        unused = settle_files(snapshots, sorted(modules), updating=config.option.harness_update)
        lines, failed = [plain_findings(unused)] if unused else [], bool(unused)
        for path, heard in outcomes.items():
            report, written = pipeline_for(config, path).finish(heard)
            _write_reports(config, report)
            lines += _summary(report)
            if written:
                lines.append(
                    f"Snapshots: {count(len(written.written), 'file')} written, "
                    f"{len(written.removed)} removed."
                )
            failed |= report.failed
    except HarnessError as error:
        return [printable_lines(str(error))], True
    return lines, failed


def _ran_whole_modules(session: pytest.Session) -> bool:
    config = session.config
    narrowed = any(getattr(config.option, name, None) for name in _NARROWING_OPTIONS)
    return not (narrowed or session.shouldfail or any("::" in str(argument) for argument in config.args))


def _summary(report: Report) -> Iterator[str]:
    """What no failing test has shown: warnings of cases that passed, and findings about the run."""
    failed = {case.id for case in report.cases if case.fails(report.fail_on)}
    if unseen := [finding for finding in report.findings if failed.isdisjoint(finding.cases)]:
        yield f"{plain_findings(unseen)}\n"
    yield from map(without_colour, coverage_lines(report))
    yield totals(report)
    if any_fails(unseen, report.fail_on):
        yield "The run fails on the findings above, which belong to no one case."


def _write_reports(config: pytest.Config, report: Report) -> None:
    for request in config.option.harness_report:
        name, _, file = request.partition("=")
        if not file:
            raise HarnessError(f"--harness-report {request}: write FORMAT=FILE")
        save(formatted(report, name), config.invocation_params.dir / file)
