"""Charts in memory, for the tests of the values analysis."""

from textwrap import dedent

from harness.gocompat.yaml import load
from harness.model import ChartSource


def source(template="", values="", *, name="web", files=None, subcharts=(), metadata=None):
    texts = {"templates/main.yaml": template, "values.yaml": values, **(files or {})}
    contents = {file: dedent(text).lstrip("\n").encode() for file, text in texts.items()}
    defaults = load(contents["values.yaml"].decode()) or {}
    metadata = {"name": name, "version": "1.0.0", **(metadata or {})}
    return ChartSource(name, name, metadata, defaults, contents, tuple(subcharts))
