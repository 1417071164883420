"""Writes a chart where Helm can read it.

Helm always gets a copy of what we read, so a file that is saved during a run can't enter the cache under
the digest of its earlier content.
"""

import io
import json
import os
from collections.abc import Iterator
from pathlib import Path

from harness.chart.dependencies import declared_dependencies
from harness.chart.files import Files, files_digest
from harness.chart.helmignore import IGNORE_FILE, ignore_rules
from harness.model import ChartSource, HarnessError
from harness.system.files import write_atomically


def content_digest(source: ChartSource) -> str:
    """Return the digest of a changed copy, whose own `digest` is still that of its original."""
    return files_digest(_flattened(source))


def staged(source: ChartSource, folder: Path) -> Path:
    """Write the chart to `folder`, unless this or another worker has done so, and return its path."""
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
    # In a folder Helm skips hidden templates, which it renders if they come in an archive.
    return _packed(folder) if any(map(ignore_rules(b"").leaves_out, source.templates)) else folder


def _packed(folder: Path) -> Path:
    import tarfile

    archive, content = folder.with_name(f"{folder.name}.tgz"), io.BytesIO()
    if not archive.exists():
        with tarfile.open(fileobj=content, mode="w:gz") as tar:
            tar.add(folder, "chart")
        write_atomically(archive, content.getvalue())
    return archive


def _write(source: ChartSource, folder: Path) -> None:
    files = _flattened(source)
    rules = ignore_rules(files.get(IGNORE_FILE, b""))
    # The patterns are not meant for what was unpacked or added. Those that Helm may refuse must stay.
    if any(rules.leaves_out(name) for name in files if name != IGNORE_FILE):
        files[IGNORE_FILE] = "\n".join(rules.malformed).encode()
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)


def _flattened(source: ChartSource) -> Files:
    """Return the files of a chart and its subcharts, with archives unpacked."""
    files = dict(source.files)
    taken = {name.split("/")[1] for name in files if name.startswith("charts/")}
    for subchart in (*source.subcharts, *_placeholders(source)):
        entry = subchart.entry.removesuffix(".tgz")
        while entry in taken or entry.endswith(".tgz"):
            entry += "-2"
        taken.add(entry)
        files |= {f"charts/{entry}/{name}": data for name, data in _flattened(subchart).items()}
    return files


def _placeholders(source: ChartSource) -> Iterator[ChartSource]:
    """Yield a chart for each unavailable dependency. Helm demands one even if it is switched off."""
    messages = {dependency.position: dependency.message for dependency in source.unavailable}
    for dependency in declared_dependencies(source.metadata):
        if message := messages.get(dependency.position):
            metadata = {"apiVersion": "v2", "name": dependency.name, "version": dependency.example_version}
            files = {
                "Chart.yaml": json.dumps(metadata).encode(),
                # If Helm renders it after all, the case must not pass.
                "templates/unavailable.yaml": f"{{{{ fail {json.dumps(message)} }}}}".encode(),
            }
            yield ChartSource(dependency.name, source.label, metadata, {}, files, entry="unavailable")
