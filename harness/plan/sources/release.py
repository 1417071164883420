"""Defines a release that the repository declares, whichever tool deploys it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.helm.kustomize import Kustomize
from harness.model import Chart, ChartReference, RenderRequest, RenderResult
from harness.plan.settings import CaseSettings


class PlanningTools(NamedTuple):
    """The programs that planning may need. Each is found only when it is first used."""

    render: Callable[[RenderRequest], RenderResult]
    with_metadata: Callable[[Chart], Chart]
    """Downloads a chart, and returns it with its real Chart.yaml."""
    kustomize: Callable[[], Kustomize]


class Unresolved(Exception):
    """Says why a declared release can't be checked."""


@dataclass(frozen=True)
class DeclaredRelease:
    name: str
    home: Path
    """The file that it belongs to. With the name, it tells the release apart from others, across commits."""
    variant: str
    """What its cases are called: `flux`, `argo`, or the environment that generated it."""
    chart: ChartReference | Path | None = None
    """A chart to download, or the folder of one in the repository. None if it is skipped."""
    settings: CaseSettings = field(default_factory=CaseSettings)
    skipped: str | None = None
