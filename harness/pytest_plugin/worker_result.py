"""Packs what one test found into text, which its pytest report carries to the controlling process."""

import base64
import os
import pickle
from pathlib import Path
from typing import NamedTuple

import pytest

from harness.pytest_plugin.run import ItemResult


class WorkerResult(NamedTuple):
    file: str
    """The test's own. Paths are relative to pytest's root, since a worker's checkout may lie elsewhere."""
    outcome: ItemResult | None
    """Of a case; None for a hand-written test."""
    snapshots: dict[str, str | None]
    partly_deselected: bool
    """Whether other tests of its file were deselected."""


def pack(
    item: pytest.Item, outcome: ItemResult | None, used: dict[Path, str | None], *, partly_deselected: bool
) -> str:
    root = item.config.rootpath
    snapshots = {os.path.relpath(path, root): text for path, text in used.items()}
    received = WorkerResult(os.path.relpath(item.path, root), outcome, snapshots, partly_deselected)
    return base64.b64encode(pickle.dumps(received)).decode()


def unpack(text: str) -> WorkerResult:
    received: WorkerResult = pickle.loads(base64.b64decode(text))
    return received
