"""Handles the snapshots of hand-written tests: `__snapshots__/MODULE/TEST.yaml` beside the test's file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from harness.engine.snapshots.compare import compare
from harness.model import Finding, HarnessError, Json, Release
from harness.rules.snapshot.stored import MISSING, UNUSED
from harness.snapshot.layout import safe_name
from harness.snapshot.redaction import redact_finding
from harness.snapshot.single import is_single, read_single, single_text
from harness.system.files import first_link, label, write_atomically
from harness.system.store import digest

_HINT = "if that is intended, run `pytest --harness-update` and commit the result"


class SingleSnapshots:
    """Compares the snapshots of one test. It writes nothing: `used` goes to the process that does."""

    def __init__(self, module: Path, test: str, *, updating: bool) -> None:
        self._module, self._test, self._updating = module, test, updating
        self.used: dict[Path, str | None] = {}
        """Each file, with its new text when updating."""

    def compare(self, release: Release, masked: list[Json], name: str | None) -> list[Finding]:
        title = f"{self._test}.{name}" if name else self._test
        stem = title if safe_name(title) == title else f"{safe_name(title)}.{digest(title)[:8]}"
        path = _folder(self._module) / f"{stem}.yaml"
        if path in self.used:
            raise HarnessError("this test compares twice: give each snapshot a name", label(path))
        self.used[path] = single_text(masked) if self._updating else None
        if self._updating:
            return []
        if not path.exists():
            return [MISSING.finding(None, None, "this test has no snapshot", hint=_HINT, file=label(path))]
        differences = compare(label(path), read_single(path), masked, release)
        return [redact_finding(replace(found, hint=_HINT), release) for found in differences]


def write_or_report_unused(
    used: Mapping[Path, str | None], whole_modules: Iterable[Path], *, updating: bool
) -> list[Finding]:
    """Write the new texts. Of modules whose every test passed, remove or report the files that none used."""
    for path, text in used.items():
        if first_link(path.parent, path.parents[2]) or (path.exists() and not is_single(path)):
            raise HarnessError(
                "a snapshot belongs here, but this is a link or another file: move it", label(path)
            )
        if text is not None:
            write_atomically(path, text.encode())
    folders = (_folder(module) for module in whole_modules if not first_link(_folder(module), module.parent))
    files = (file for folder in folders for file in sorted(folder.glob("*.yaml")))
    unused = [file for file in files if file not in used and is_single(file)]
    if not updating:
        return [
            UNUSED.finding(None, None, "no test uses this snapshot", hint=_HINT, file=label(f))
            for f in unused
        ]
    for file in unused:
        file.unlink()
    return []


def _folder(module: Path) -> Path:
    return module.parent / "__snapshots__" / module.stem
