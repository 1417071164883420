"""Turns a chart's files into a ChartSource, subcharts included."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.chart.files import (
    HELM_MAX_FILE_BYTES,
    MAX_CHART_BYTES,
    Files,
    files_digest,
    read_chart_files,
    unpack,
)
from harness.gocompat import yaml
from harness.model import ChartSource, HarnessError, Json
from harness.model.chart import UnavailableDependency
from harness.model.errors import ChartError
from harness.model.paths import dig_text
from harness.system.files import decode
from harness.system.store import digest

_MAX_NESTING = 20
METADATA_FILES = ("Chart.yaml", "requirements.yaml")


@dataclass
class BuiltChart:
    """Holds a chart's files, and records which dependencies were added and which are unavailable."""

    files: Files
    origins: dict[str, str | None] = field(default_factory=dict)
    """This maps an added subchart's folder to its path on disk, or to None if it was downloaded."""
    unavailable: dict[str, tuple[UnavailableDependency, ...]] = field(default_factory=dict)
    """These are keyed by the folder of the chart that declares them, "" for the top chart."""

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
        """Return the digest that `source()` would have, without building the ChartSource."""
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


def load_source(path: Path, label: str) -> ChartSource:
    """Return the chart in a folder or archive, without the dependencies that it lacks. Raises ChartError."""
    return source_of(read_chart_files(path), label)


def source_of(files: Files, label: str, depth: int = 0, unpacked: list[int] | None = None) -> ChartSource:
    """Return the chart that the files make. `unpacked` sums up its archives, which share one limit."""
    unpacked = [] if unpacked is None else unpacked
    if depth > _MAX_NESTING:
        raise ChartError(f"subcharts are nested deeper than the limit of {_MAX_NESTING}", label)
    below = subchart_files(files, unpacked)
    own = {name: data for name, data in files.items() if _entry_of(name) not in below}
    prefix = "charts" if label == "." else f"{label}/charts"
    metadata = metadata_of(own)
    return ChartSource(
        name=dig_text(metadata, "name"),
        label=label,
        metadata=metadata,
        values=read_mapping(own.get("values.yaml", b"")),
        files=own,
        subcharts=tuple(
            replace(source_of(sub, f"{prefix}/{entry}", depth + 1, unpacked), entry=entry)
            for entry, sub in below.items()
        ),
        digest=files_digest(files),
    )


def subchart_files(files: Files, unpacked: list[int]) -> dict[str, Files]:
    """Return the files of each subchart, by its folder or archive in `charts/`.

    Whatever else lies there, such as a damaged archive, stays a file of the parent, for Helm to judge.
    """
    below: dict[str, Files] = defaultdict(dict)
    for name, data in files.items():
        entry = _entry_of(name)
        if not entry or entry.startswith(("_", ".")):
            continue
        if not entry.endswith(".tgz"):
            below[entry][name.removeprefix(f"charts/{entry}/")] = data
        elif name == f"charts/{entry}" and len(data) <= HELM_MAX_FILE_BYTES:
            with suppress(ChartError):
                below[entry] = unpack(data, name, MAX_CHART_BYTES - sum(unpacked))
                unpacked.append(sum(map(len, below[entry].values())))
    return {entry: sub for entry, sub in below.items() if "Chart.yaml" in sub}


def _entry_of(name: str) -> str:
    return name.split("/")[1] if name.startswith("charts/") else ""


def metadata_of(files: Files) -> Json:
    """Return Chart.yaml, with the dependencies of requirements.yaml if there is one."""
    chart, requirements = (read_mapping(files.get(name, b"")) for name in METADATA_FILES)
    return chart | {key: value for key, value in requirements.items() if key == "dependencies"}


def read_mapping(data: bytes) -> Json:
    """Return the map in a YAML file. A broken file gives an empty one: Helm reports it when it renders."""
    try:
        value = yaml.load(decode(data, None).removesuffix("\n") + "\n")
    except (yaml.YamlError, HarnessError):
        return {}
    return value if isinstance(value, dict) else {}
