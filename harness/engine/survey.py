"""What the cache's keys need to know of a chart, from one reading of its files."""

import re
from typing import NamedTuple

from harness.chart.dependencies import is_complete
from harness.chart.files import files_digest, read_chart_files
from harness.model import Chart

_CRD = re.compile(rb"""^kind: *["']?CustomResourceDefinition""", re.MULTILINE)


class Survey(NamedTuple):
    digest: str
    complete: bool
    """It lacks no dependency, so the digest covers all that is rendered."""
    ships_crds: bool


def survey(chart: Chart) -> Survey:
    files = read_chart_files(chart.path)
    crds = any(b"CustomResourceDefinition" in data and _CRD.search(data) for data in files.values())
    return Survey(files_digest(files), is_complete(files, chart.metadata), crds)
