"""Loads the facts that tools/generate_kube_data.py takes from Kubernetes' OpenAPI definitions (Apache-2.0).

A row is a line of words that starts with the first and the last minor version in which it holds.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from harness.model.cluster import NEWEST_MINOR, installed_definitions


@cache
def load(name: str, minor: int = NEWEST_MINOR) -> Any:
    """Return a data file's rows. For a `minor` newer than our data, add those of kubernetes-validate."""
    if minor <= NEWEST_MINOR:
        return _read(name)
    from harness.kube.openapi import convert

    def extended(old: list[str], new: list[str]) -> list[str]:
        return [*old, *(f"{minor} {minor} {row}" for row in sorted(new))]

    older = load(name, minor - 1)
    resources, types = convert(installed_definitions()[minor].read_bytes(), minor, {})
    if name == "resources":
        return extended(older, resources)
    return older | {type_id: extended(older.get(type_id, []), rows) for type_id, rows in types.items()}


@cache
def _read(name: str) -> Any:
    return json.loads(Path(__file__).with_name(f"{name}.json").read_bytes())
