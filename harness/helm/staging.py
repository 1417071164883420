"""Writes a chart where Helm can read it.

Helm always gets a copy of what we read, so a file that is saved during a run can't enter the cache under
the digest of its earlier content.
"""

import os
from pathlib import Path

from harness.chart.files import files_digest
from harness.model import ChartSource, HarnessError
from harness.system.store import digest


def content_digest(source: ChartSource) -> str:
    """Computed afresh: a changed copy still carries the `digest` of its original."""
    return digest(files_digest(dict(source.files)), [content_digest(sub) for sub in source.subcharts])


def staged(source: ChartSource, folder: Path) -> Path:
    """`folder`, written unless this or another worker has done so."""
    if not folder.exists():
        draft = folder.with_name(f"draft-{os.urandom(6).hex()}")
        try:
            draft.mkdir()
            _write(source, draft)
            draft.rename(folder)
        except OSError as error:
            if not folder.exists():
                raise HarnessError(
                    f"cannot copy the chart to {folder.parent}: {error.strerror}", source.label
                ) from None
    return folder


def _write(source: ChartSource, folder: Path) -> None:
    # What .helmignore lists is already left out, and a subchart's own has no effect.
    files = {folder / name: data for name, data in source.files.items() if name != ".helmignore"}
    for parent in {path.parent for path in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        path.write_bytes(data)
    for subchart in source.subcharts:
        _write(subchart, folder / "charts" / subchart.entry.removesuffix(".tgz"))
