"""Holds the settings that say which suites run, and how."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from harness.model.paths import dig, dig_map
from harness.plan.config import Config
from harness.plan.planner import Plan
from harness.plan.settings import CaseSettings


class SnapshotMode(Enum):
    COMPARE = auto()
    ADD = auto()
    """Also write the snapshots that are missing."""
    UPDATE = auto()
    """Also replace those that differ, and remove those that no test takes."""


@dataclass(frozen=True)
class SuiteOptions:
    files: tuple[str, ...] = ("tests/*_test.yaml",)
    """These globs select suite files, relative to each chart's folder."""
    values_files: tuple[Path, ...] = ()
    with_subchart: bool = True
    chart_tests_path: str | None = None
    """This folder in each chart holds a chart that renders suites."""
    strict: bool = False
    skip_schema_validation: bool = False
    validate: bool = False
    snapshots: SnapshotMode = SnapshotMode.COMPARE
    fail_fast: bool = False
    debug_folder: Path | None = None
    """If this is set, the rendered templates are saved here."""


def runs_suites(plan: Plan) -> bool:
    """Tell whether harness.yaml turns the suites on, and no flag narrows the run to some cases or values."""
    selection = plan.selection
    is_narrowed = selection.case_patterns or selection.references or selection.settings != CaseSettings()
    return dig(plan.config.document.data, "unittest") not in (None, False) and not is_narrowed


def configured_options(config: Config) -> SuiteOptions:
    """Return the options that `unittest` in harness.yaml gives."""
    given = dig_map(config.document.data, "unittest")
    options = SuiteOptions(**{key.replace("-", "_"): value for key, value in given.items()})
    return replace(options, files=tuple(options.files))
