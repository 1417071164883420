"""Estimates the size of the Secret in which Helm stores a revision.

The Secret holds JSON, compressed with gzip and then encoded in base64: the chart's own files (not those of
its subcharts), its values, the user's values, and the rendered objects and hooks.
"""

import base64
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from harness.lifecycle.revision import folder_of
from harness.model import ChartSource, Release
from harness.system.memoize import memoize

LIMIT = 2**20
_BASE64 = 4 / 3
_PARSED = ("Chart.yaml", "values.yaml", "Chart.lock")


def secret_size(release: Release, at_least: float) -> int | None:
    """Return the bytes in the release's Secret, or None if they are fewer than `at_least`."""
    source = release.source
    if source is None:
        return None
    # Two cheap upper bounds come first: no compression, and the quickest, of each document alone.
    texts = [text for _, text in _documents(release)]
    rest = len(_json([release.values, [manifest.file for manifest in release.manifests]]))
    raw = sum(len(text.encode(errors="replace")) for text in texts) + sum(map(len, source.files.values()))
    if (rest + raw) * _BASE64 < at_least:
        return None
    if rest * _BASE64 + _chart_size(source, zlib.Z_BEST_SPEED) + sum(map(_quick_size, texts)) < at_least:
        return None
    level = zlib.Z_BEST_COMPRESSION
    size = _chart_size(source, level) + _rendered_size(b"".join(_rendered(release).values()), level)
    return size if size >= at_least else None


def largest_parts(release: Release, count: int) -> list[tuple[str, int]]:
    """Return the files that add most to the Secret, each with its own bytes and those of its output."""
    assert release.source
    sizes: dict[str, int] = defaultdict(int)
    for parts in _chart_parts(release.source), _rendered(release):
        for file, text in parts.items():
            sizes[file] += _packed(text, zlib.Z_DEFAULT_COMPRESSION)
    return sorted(sizes.items(), key=lambda item: -item[1])[:count]


def _packed(text: bytes, level: int) -> int:
    return round(len(zlib.compress(text, level)) * _BASE64)


_rendered_size = lru_cache(maxsize=2)(_packed)


@memoize(8 * 2**20, size=len)
def _quick_size(document: str) -> int:
    return _packed(_json(document), zlib.Z_BEST_SPEED)


@lru_cache(maxsize=4)
def _chart_size(source: ChartSource, level: int) -> int:
    return _packed(b"".join(_chart_parts(source).values()), level)


def _chart_parts(source: ChartSource) -> dict[str, bytes]:
    parts = {
        source.label_of(name): b'{"name":"%b","data":"%b"},'
        % (name.encode(errors="replace"), base64.b64encode(data))
        for name, data in source.files.items()
        if name not in _PARSED
    }
    defaults = [chart.values for chart in source.family()]
    return parts | {source.label_of("values.yaml"): _json([source.metadata, defaults])}


def _documents(release: Release) -> Iterator[tuple[str, str]]:
    """Yield the file and text of each document that the templates wrote."""
    for manifest in release.manifests:
        is_first_in_document = not any(step for step in manifest.prefix if isinstance(step, int))
        if is_first_in_document and folder_of(manifest, release.source) != "crds":
            yield manifest.file or "", manifest.text


def _rendered(release: Release) -> dict[str, bytes]:
    texts = defaultdict(list)
    for file, text in _documents(release):
        texts[file].append(f"---\n# Source: {file}\n{text}")
    return {file: _json("".join(parts)) for file, parts in texts.items()} | {
        "the case's values": _json(release.values)
    }


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
