"""Writes a repository's first harness.yaml and workflow. It overwrites nothing and follows no link."""

import json
import re
from collections.abc import Callable, Iterator
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from harness.chart.discovery import find_charts, is_library
from harness.commands.init.chart_testing import find_chart_testing
from harness.commands.init.suites import suite_globs
from harness.model import HarnessError
from harness.model.cluster import NEWEST_MINOR
from harness.plan.config import CONFIG_NAMES
from harness.plan.sources.objects import scan
from harness.system.files import absolute, first_link, label
from harness.unittest.options import SuiteOptions

_WORKFLOW = ".github/workflows/helm-harness.yml"


def initialise(folder: Path, source: str | None = None, ask: Callable[[], str] = str) -> Iterator[str]:
    """Write harness.yaml and a workflow, and yield the lines that tell the user what was done.

    The workflow installs `source`, or else what is running, or else what `ask` returns.
    """
    folder = absolute(folder)
    charts = [chart for chart in find_charts(folder) if not is_library(chart)]
    declaring = scan(folder).declaring()
    if not charts and not declaring:
        raise HarnessError("no charts found: a chart has a Chart.yaml", label(folder))
    testing = find_chart_testing(folder)
    paths = [chart.path.relative_to(folder) for chart in charts]
    named = (
        [name for name in testing.folders if any(path.is_relative_to(name) for path in paths)]
        if testing
        else []
    )
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    needs_workflow = not (root / _WORKFLOW).exists()
    source = source or _install_source() or (ask() if needs_workflow else "")
    facts: dict[str, object] = {
        "folders": named or sorted({path.parts[0] if path.parts else "." for path in paths}) or ["."],
        "testing": testing,
        "suite_globs": suite_globs(charts),
        "default_globs": list(SuiteOptions.files),
        "example": paths[0].as_posix() if paths else "charts/web",
        "newest": NEWEST_MINOR,
        "source": source,
        "working_folder": folder.relative_to(root).as_posix(),
    }
    yield f"Found {len(charts)} chart{'s' * (len(charts) > 1)}" + (
        f", and read {testing.file}." if testing else "."
    )
    if declaring:
        yield f"Found objects of Flux or Argo CD in {len(declaring)} file{'s' * (len(declaring) > 1)}."
    if testing and testing.excluded:
        yield f"Left out, as there: {', '.join(testing.excluded)}."
    config = next(
        (folder / name for name in CONFIG_NAMES if (folder / name).exists()), folder / CONFIG_NAMES[0]
    )
    for path, template in ((config, "harness.yaml.j2"), (root / _WORKFLOW, "workflow.yml.j2")):
        yield _create(path, root, _fill(template, facts))
    if needs_workflow and not source:
        yield "The workflow can't run yet: under its SOURCE, write where pip finds helm-harness."
    yield "Next: run `helm-harness check`, or `pytest`."


def _fill(name: str, facts: dict[str, object]) -> str:
    # Other delimiters, since a workflow has `${{ }}` of its own. Names are quoted by the `yaml` filter.
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["yaml"] = _scalar
    return templates.get_template(name).render(facts)


def _scalar(text: str) -> str:
    """Quote the text unless it is a plain name, too long for YAML to read as a bool or null."""
    return (
        text if re.fullmatch(r"[A-Za-z][\w./-]{5,}", text, re.ASCII) else json.dumps(text, ensure_ascii=False)
    )


def _create(path: Path, root: Path, text: str) -> str:
    """Write a file unless it exists or a link leads to it, and return a line that says what happened."""
    if path.exists():
        return f"Kept {label(path)} as it is."
    if link := first_link(path, root):
        return f"Did not write {label(path)}: {label(link)} is a symbolic link."
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
    return f"Wrote {label(path)}."


def _install_source() -> str | None:
    """Return pip's name for the running commit or wheel, if it came from where CI can reach it too."""
    try:
        origin = json.loads(distribution("helm-harness").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return None
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if not url.startswith("https://") or "@" in url or "?" in url:  # Either may hold a secret.
        return None
    return f"git+{url}@{commit}" if commit else str(url)
