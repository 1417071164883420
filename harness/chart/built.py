"""Holds a chart's files in memory, with its dependencies in place."""

import re
from dataclasses import dataclass, field, replace

from harness.chart.files import Files, files_digest
from harness.chart.loader import source_of
from harness.model import ChartSource
from harness.model.chart import UnavailableDependency
from harness.system.store import digest


@dataclass
class BuiltChart:
    """A chart's files, and a record of the dependencies that were added to them or could not be."""

    files: Files
    origins: dict[str, str | None] = field(default_factory=dict)
    """For the folder of each added subchart, the label of the user's folder; None if it was downloaded."""
    unavailable: dict[str, tuple[UnavailableDependency, ...]] = field(default_factory=dict)
    """By the folder of the chart that declares them. The top chart's is the empty text."""

    def add(self, name: str, subchart: "BuiltChart", origin: str | None) -> None:
        """Put a subchart in a new folder of `charts/`."""
        folder = "charts/" + re.sub(r"^[._]|[^\w.-]|\.(?=tgz$)", "-", name)
        while any(f"{file}/".startswith(f"{folder}/") for file in self.files):
            folder += "-2"
        self.files |= {f"{folder}/{file}": data for file, data in subchart.files.items()}
        self.origins |= {
            f"{folder}/{inner}": path for inner, path in {"": origin, **subchart.origins}.items()
        }
        self.unavailable |= {f"{folder}/{inner}": lack for inner, lack in subchart.unavailable.items()}

    @property
    def digest(self) -> str:
        """The digest of its source, without the cost of making one."""
        return self._with_record(files_digest(self.files))

    def source(self, label: str) -> ChartSource:
        """Return the chart. A local dependency is labelled where it lives, so findings name real files."""
        source = source_of(self.files, label)
        return replace(self._annotated(source, "", label), digest=self._with_record(source.digest))

    def _with_record(self, content: str) -> str:
        return (
            digest(content, self.origins, self.unavailable) if self.origins or self.unavailable else content
        )

    def _annotated(self, chart: ChartSource, folder: str, label: str) -> ChartSource:
        chart = replace(
            chart,
            label=label,
            vendored=folder not in self.origins,
            unavailable=self.unavailable.get(folder, ()),
        )
        subcharts = []
        for subchart in chart.subcharts:
            inner = f"{folder}charts/{subchart.entry}/"
            origin = self.origins.get(inner) or chart.label_of(f"charts/{subchart.entry}")
            subcharts.append(self._annotated(subchart, inner, origin))
        return replace(chart, subcharts=tuple(subcharts))
