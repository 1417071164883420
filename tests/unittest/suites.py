"""Reads suites without a chart on disk."""

import textwrap
from pathlib import Path

from harness.model import Chart, ChartReference
from harness.unittest.parsing import SuiteFile, SuiteReader

CHART = Chart(Path("web").absolute(), ChartReference("web"), {"name": "web"})


def read_suites(text, scope=(), **options):
    return SuiteReader(**options).read(SuiteFile(CHART, scope, Path("a_test.yaml"), textwrap.dedent(text)))
