"""Finds the templates that a suite's `templates` and `excludeTemplates` select."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from harness.chart.tree import ChartNode


class TemplateFile(NamedTuple):
    name: str
    """This is Helm's name for the template: `web/charts/db/templates/service.yaml`."""
    chart: str
    """This start of that name stands for the template's chart: `web/charts/db`."""
    content: bytes

    @property
    def is_partial(self) -> bool:
        return posixpath.basename(self.name).startswith("_")


def full_name(chart: str, written: str) -> str:
    """Return Helm's name for a template of a suite, which may leave out `templates/`."""
    folder = "" if written.startswith(("templates", "charts", "crds", "**")) else "templates"
    return posixpath.normpath(f"{chart}/{folder}/{written}")


def selected_templates(
    tree: ChartNode, wanted: Sequence[str], excluded: Sequence[str], always: str = ""
) -> list[TemplateFile]:
    """Return the templates that the patterns select, `always` and all partials, as Helm orders them."""
    include, exclude = _regex(wanted), _regex(excluded)
    found = []
    for node in tree.walk():
        is_library = str(node.source.metadata.get("type")).lower() == "library"
        for name in node.source.templates:
            file = TemplateFile(f"{node.path}/{name}", node.path, node.source.files[name])
            if (
                file.is_partial
                or file.name == always
                or (not is_library and include.search(file.name) and not exclude.search(file.name))
            ):
                found.append(file)
    return sorted(found, key=lambda file: (file.name.count("/"), file.name), reverse=True)


def _regex(patterns: Iterable[str]) -> re.Pattern[str]:
    """Compile a pattern. As in helm-unittest, it matches a name's start, and `*` also matches `/`."""
    parts = (r"[\w./-]*".join(map(re.escape, re.split(r"\*+", pattern))) for pattern in patterns)
    return re.compile("|".join(parts) or "(?!)")
