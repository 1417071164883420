"""Keeps complete copies of charts in the cache, under the digest of their content."""

import json
import os
import re
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.model import ChartSource, HarnessError
from harness.plan.chart_files import Files, files_digest
from harness.system.files import label
from harness.system.folders import writable_cache_folder
from harness.system.store import digest

_STAGE = "built"
_ORIGINS = "origins.json"
_KEPT_SECONDS = 7 * 24 * 3600


class Built(NamedTuple):
    files: Files
    origins: dict[str, str | None]
    """Each subchart that was added, by its folder in the chart, with the user's folder that it came from."""

    def add(self, name: str, subchart: "Built", origin: Path | None) -> None:
        folder = "charts/" + re.sub(r"^[._]|[^\w.-]", "-", name)
        while any(file.startswith(f"{folder}/") for file in self.files):
            folder += "-2"
        self.files.update({f"{folder}/{file}": data for file, data in subchart.files.items()})
        self.origins.update({f"{folder}/{inner}": path for inner, path in subchart.origins.items()})
        self.origins[folder] = str(origin) if origin else None


def staged(built: Built) -> Path:
    root = writable_cache_folder(_STAGE)
    entry = root / digest(files_digest(built.files), built.origins)[:32]
    if entry.is_dir():
        with suppress(OSError):
            os.utime(entry)
        return entry / "chart"
    _remove_unused(root)
    # Written aside and renamed, so that a kill or a second run never leaves half a chart.
    draft = root / f".{os.urandom(8).hex()}"
    try:
        # What .helmignore lists is already left out, and it may well list charts/.
        for name in built.files.keys() - {".helmignore"}:
            path = draft / "chart" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(built.files[name])
        (draft / _ORIGINS).write_text(json.dumps(built.origins))
        draft.rename(entry)
    except OSError as error:
        if not entry.is_dir():
            raise HarnessError(f"cannot build a chart's dependencies: {error.strerror}", root) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return entry / "chart"


def with_origins(source: ChartSource, path: Path) -> ChartSource:
    """`source`, read from the `path` that `buildable` gave, with local dependencies named where they live."""
    if path.parent.parent.name != _STAGE or not (path.parent / _ORIGINS).is_file():
        return source
    origins = json.loads((path.parent / _ORIGINS).read_text())

    def relabelled(chart: ChartSource, inside: str, new_label: str) -> ChartSource:
        named = replace(chart, label=new_label)
        subcharts = []
        for subchart in chart.subcharts:
            folder = f"charts/{subchart.label.rpartition('/')[2]}"
            origin = origins.get(inside + folder)
            subcharts.append(
                relabelled(
                    subchart, f"{inside}{folder}/", label(Path(origin)) if origin else named.label_of(folder)
                )
            )
        return replace(named, subcharts=tuple(subcharts))

    return relabelled(source, "", source.label)


def _remove_unused(root: Path) -> None:
    with suppress(OSError):
        for entry in root.iterdir():
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                # Renamed first: half a chart must never stand under a digest.
                shutil.rmtree(entry.rename(root / f".{os.urandom(8).hex()}"), ignore_errors=True)
