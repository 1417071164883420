"""Finds the files in `crds/` that hold no object, which `helm template` accepts and an install doesn't."""

import re

from harness.chart.tree import enabled_tree
from harness.model import ChartSource, Json

_CONTENT = re.compile(rb"^(?!---\s*(?:#|$))[ \t]*[^#\s]", re.MULTILINE)


def empty_crd_files(source: ChartSource, values: Json) -> list[str]:
    """Return the paths, as reports print them, of such files in the charts that the values switch on."""
    empty = {
        chart.label_of(name): chart.label
        for chart in source.family()
        for name in chart.crd_files
        if not _CONTENT.search(chart.files[name].removeprefix(b"\xef\xbb\xbf"))
    }
    enabled = {node.source.label for node in enabled_tree(source, values).walk()} if empty else set()
    return [file for file, label in empty.items() if label in enabled]
