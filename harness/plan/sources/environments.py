"""Finds a chart's environments: the files `values-ENV.yaml` or `values.ENV.yaml` beside its Chart.yaml."""

import re
from pathlib import Path

from harness.model import Values
from harness.model.case import Declaration
from harness.plan.settings import CaseSettings
from harness.system.files import label, read_bytes

_FILE = re.compile(r"values[-.](?!schema\.)(.+)\.ya?ml")
_ENCRYPTED = re.compile(rb"^sops:", re.MULTILINE)


def environments(chart: Path) -> dict[str, CaseSettings]:
    """Return the settings of each environment, by its name. An encrypted file gives no values."""
    found = {}
    for file in sorted(chart.iterdir()) if chart.is_dir() else ():
        if (name := _FILE.fullmatch(file.name)) and file.is_file():
            missing = (f"the encrypted {label(file)}",) if _ENCRYPTED.search(read_bytes(file)) else ()
            declaration = Declaration(label(file), None, missing=missing)
            found[name[1]] = CaseSettings(Values(() if missing else (file,)), declaration=declaration)
    return found
