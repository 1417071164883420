"""Turns a chart's files into a ChartSource, subcharts included."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from harness.chart.files import MAX_CHART_BYTES, Files, files_digest, read_chart_files, unpack
from harness.gocompat import yaml
from harness.model import ChartSource, HarnessError, Json
from harness.model.paths import dig_text
from harness.system.files import decode

_MAX_NESTING = 20
METADATA_FILES = ("Chart.yaml", "requirements.yaml")


def load_source(path: Path, label: str) -> ChartSource:
    return source_of(read_chart_files(path), label)


def source_of(files: Files, label: str, depth: int = 0, unpacked: list[int] | None = None) -> ChartSource:
    """`unpacked` collects the sizes of archives at every depth, which share one limit."""
    unpacked = [] if unpacked is None else unpacked
    if depth > _MAX_NESTING:
        raise HarnessError(f"subcharts are nested deeper than the limit of {_MAX_NESTING}", label)
    own: Files = {}
    below: dict[str, Files] = defaultdict(dict)
    prefix = "charts" if label == "." else f"{label}/charts"
    for name, data in files.items():
        if not name.startswith("charts/"):
            own[name] = data
            continue
        entry, _, rest = name.removeprefix("charts/").partition("/")
        if rest and entry[0] not in "_.":
            below[entry][rest] = data
        elif entry.endswith(".tgz") and entry[0] not in "_.":
            below[entry] = unpack(data, f"{prefix}/{entry}", MAX_CHART_BYTES - sum(unpacked))
            unpacked.append(sum(map(len, below[entry].values())))
    metadata = metadata_of(own)
    return ChartSource(
        name=dig_text(metadata, "name"),
        label=label,
        metadata=metadata,
        values=_mapping(own.get("values.yaml", b"")),
        files=own,
        subcharts=tuple(
            replace(source_of(sub, f"{prefix}/{entry}", depth + 1, unpacked), entry=entry)
            for entry, sub in below.items()
        ),
        digest=files_digest(files),
    )


def metadata_of(files: Files) -> Json:
    chart, requirements = (_mapping(files.get(name, b"")) for name in METADATA_FILES)
    return chart | {key: value for key, value in requirements.items() if key == "dependencies"}


def _mapping(data: bytes) -> Json:
    """Empty for a broken file: Helm reports that when it renders."""
    try:
        value = yaml.load(decode(data, None).removesuffix("\n") + "\n")
    except (yaml.YamlError, HarnessError):
        return {}
    return value if isinstance(value, dict) else {}
