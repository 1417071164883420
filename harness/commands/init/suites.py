"""Finds where a repository keeps its helm-unittest suites."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.model import Chart, HarnessError
from harness.system.files import read_text

_GLOBS = (
    "tests/*_test.yaml",
    "tests/**/*_test.yaml",
    "unittests/**/*_test.yaml",
    "unittests/*.yaml",
    "unittests/**/*.yaml",
    "tests/*.yaml",
    "tests/**/*.yaml",
)
"""The usual places, the narrowest first."""
_SUITE = re.compile(r"^tests:.*^\s*(?:- )?asserts:", re.MULTILINE | re.DOTALL)


def suite_globs(charts: Sequence[Chart]) -> list[str]:
    """Return the usual globs that find suites in these charts, and no other files."""
    globs: list[str] = []
    found: set[Path] = set()
    for pattern in _GLOBS:
        files = {file for chart in charts for file in chart.path.glob(pattern)} - found
        if files and all(map(_is_suite, files)):
            globs.append(pattern)
            found |= files
    return globs


def _is_suite(file: Path) -> bool:
    with suppress(HarnessError):
        return bool(_SUITE.search(read_text(file)))
    return False
