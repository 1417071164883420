"""What one test hands to the controlling process, as text that a report can carry."""

import base64
import os
import pickle
from typing import NamedTuple

import pytest

from harness.pytest_plugin.relay import OUTCOME, SNAPSHOTS
from harness.pytest_plugin.run import Outcome


class Parcel(NamedTuple):
    file: str
    """The test's own. Paths are relative to pytest's root, since a worker's checkout may lie elsewhere."""
    outcome: Outcome | None
    """Of a case; None for a hand-written test."""
    snapshots: dict[str, str | None]
    thinned: bool
    """Whether other tests of its file were deselected."""


def pack(item: pytest.Item, *, thinned: bool) -> str:
    root = item.config.rootpath
    snapshots = {os.path.relpath(path, root): text for path, text in item.stash.get(SNAPSHOTS, {}).items()}
    parcel = Parcel(os.path.relpath(item.path, root), item.stash.get(OUTCOME, None), snapshots, thinned)
    return base64.b64encode(pickle.dumps(parcel)).decode()


def unpack(text: str) -> Parcel:
    parcel: Parcel = pickle.loads(base64.b64decode(text))
    return parcel
