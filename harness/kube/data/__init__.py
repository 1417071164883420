"""Facts from Kubernetes' OpenAPI definitions (Apache-2.0), written by tools/generate_kube_data.py.

A row is a line of words that starts with the first and the last minor version in which it holds.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load(name: str) -> Any:
    return json.loads(Path(__file__).with_name(f"{name}.json").read_bytes())
