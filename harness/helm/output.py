"""What Helm wrote, by template, the same for Helm 3 and Helm 4."""

import re
from collections.abc import Iterable

from harness.model import ChartSource
from harness.model.paths import dig_list, dig_text
from harness.model.render import Output

_HEADER = re.compile(r"\n---\n# Source: ([^\n]*)(?=\n|\Z)")


def split_outputs(stream: str, *, raw: bool = False) -> list[tuple[str, str]]:
    """(template, text), sorted. Unless `raw`, documents are trimmed, as Helm 3 trims them and 4 doesn't."""
    _, *parts = _HEADER.split("\n" + stream)
    documents: dict[str, list[str]] = {}
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        documents.setdefault(name, []).append((text[1:] if raw else text[1:].rstrip()) + "\n")
    # After a failure, Helm prints each template whole, and then its hooks again.
    return [(name, texts[0] if raw else "---\n".join(texts)) for name, texts in sorted(documents.items())]


def labelled(source: ChartSource, outputs: Iterable[tuple[str, str]]) -> tuple[Output, ...]:
    return tuple(Output(name, file_of(source, name), text) for name, text in outputs)


def file_of(source: ChartSource, name: str) -> str:
    """The file that Helm calls `name`. Helm goes by charts' names and aliases, not by their folders."""
    chart, inside = owner_of(source, name)
    return chart.label_of(inside)


def owner_of(source: ChartSource, name: str) -> tuple[ChartSource, str]:
    """The chart that holds a template, and the template's path in it."""
    inside = name.partition("/")[2]
    if inside.startswith("charts/"):
        below = inside.removeprefix("charts/")
        called = below.partition("/")[0]
        dependencies = dig_list(source.metadata, "dependencies")
        real = next((dig_text(d, "name") for d in dependencies if dig_text(d, "alias") == called), called)
        for subchart in source.subcharts:
            if subchart.name == real:
                return owner_of(subchart, below)
    return source, inside
