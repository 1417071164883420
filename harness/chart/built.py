"""A chart's files with its dependencies in place, in memory."""

import re
from dataclasses import replace
from typing import NamedTuple

from harness.chart.files import Files, files_digest
from harness.chart.loader import source_of
from harness.model import ChartSource
from harness.system.store import digest


class Built(NamedTuple):
    files: Files
    origins: dict[str, str]
    """For each subchart that came from one of the user's folders: its folder in the chart, and that one."""

    def add(self, name: str, subchart: "Built", origin: str | None) -> None:
        folder = "charts/" + re.sub(r"^[._]|[^\w.-]", "-", name)
        while any(file.startswith(f"{folder}/") for file in self.files):
            folder += "-2"
        self.files.update({f"{folder}/{file}": data for file, data in subchart.files.items()})
        self.origins.update({f"{folder}/{inner}": path for inner, path in subchart.origins.items()})
        if origin:
            self.origins[folder] = origin

    @property
    def digest(self) -> str:
        """That of its source, without the cost of making one."""
        return self._with_origins(files_digest(self.files))

    def source(self, label: str) -> ChartSource:
        """Local dependencies are labelled where they live, so that findings name files that exist."""
        source = source_of(self.files, label)
        return replace(self._labelled(source, "", label), digest=self._with_origins(source.digest))

    def _with_origins(self, content: str) -> str:
        return digest(content, self.origins) if self.origins else content

    def _labelled(self, chart: ChartSource, inside: str, label: str) -> ChartSource:
        named = replace(chart, label=label)
        subcharts = []
        for subchart in chart.subcharts:
            folder = f"charts/{subchart.entry}"
            origin = self.origins.get(inside + folder) or named.label_of(folder)
            subcharts.append(self._labelled(subchart, f"{inside}{folder}/", origin))
        return replace(named, subcharts=tuple(subcharts))
