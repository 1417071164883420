"""Defines a release that the repository declares, whichever tool deploys it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.helm.kustomize import Kustomize
from harness.model import Chart, ChartReference, RenderRequest, RenderResult
from harness.plan.settings import CaseSettings


class PlanningTools(NamedTuple):
    """Gives access to the programs that planning may need, each found when it is first used."""

    render: Callable[[RenderRequest], RenderResult]
    with_metadata: Callable[[Chart], Chart]
    """This function downloads a chart, and returns it with its real Chart.yaml."""
    kustomize: Callable[[], Kustomize]


class Unresolved(Exception):
    """Says why a declared release can't be checked."""


@dataclass(frozen=True)
class DeclaredRelease:
    name: str
    home: Path
    """The release belongs to this file. With the name, it identifies the release across commits."""
    variant: str
    """Its cases get this name: `flux`, `argo`, or the environment that generated it."""
    chart: ChartReference | Path | None = None
    """This is a chart to download or a folder in the repository, or None if it is skipped."""
    settings: CaseSettings = field(default_factory=CaseSettings)
    skipped: str | None = None
