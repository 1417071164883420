"""Defines the request for one render, and its result."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from harness.model.chart import Chart, ChartSource
from harness.model.cluster import Cluster
from harness.model.deployer import Deployer, Tool
from harness.model.manifest import Manifest
from harness.model.values import LoadedValues, Values


@dataclass(frozen=True, eq=False, kw_only=True)
class RenderRequest:
    """Holds every input that decides what Helm renders."""

    chart: Chart
    cluster: Cluster
    values: Values = field(default_factory=Values)
    release_name: str = "r"
    namespace: str = "default"
    previous: tuple[Manifest, ...] | None = None
    """These are the objects of the release that is upgraded, or None for an install."""
    revision: int = 1
    """This is `.Release.Revision`, which is at least 2 for an upgrade."""
    deployer: Deployer = field(default_factory=Deployer)
    chart_version: str | None = None
    """If this is set, the chart is rendered with this version in place of its own."""

    @property
    def sees_cluster(self) -> bool:
        """Tell whether templates can see an upgrade and `lookup` objects. Under Argo CD they can't."""
        return self.deployer.tool is not Tool.ARGO


class Lookup(NamedTuple):
    """Records what one call to `lookup` asked the cluster for."""

    group: str
    kind: str
    name: str | None
    """The name is None if the call asked for a list."""
    found: bool

    def matches(self, manifest: Manifest) -> bool:
        """Tell whether the object may be in the answer. Namespaces are not compared."""
        return (manifest.group, manifest.kind) == (self.group, self.kind) and self.name in (
            None,
            manifest.name,
        )


class Output(NamedTuple):
    """Holds the text that one template wrote."""

    name: str
    """This is Helm's name for the template: `web/charts/db/templates/service.yaml`."""
    file: str
    """This is the template's path as reports print it."""
    text: str


class StagedChart(NamedTuple):
    """Points to a chart that was written to disk for Helm, with the values to install it with."""

    folder: Path
    values: LoadedValues


class FailureKind(Enum):
    HELM = auto()
    """Helm ran, and refused the chart or its values."""
    STOPPED = auto()
    """Helm passed a limit or was killed, so another try may go better."""
    BAD_VALUES = auto()
    MISSING_DEPENDENCY = auto()
    POST_RENDERER = auto()


class RenderFailure(NamedTuple):
    """Says why a render gave no output. For Helm's own failures, the message holds the file and line."""

    kind: FailureKind
    message: str
    file: str | None = None
    line: int | None = None
    hint: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


@dataclass(frozen=True)
class RenderResult:
    """Holds Helm's output or its failure, with the inputs as they were read."""

    source: ChartSource | None = None
    """This is None if the chart could not be loaded."""
    values: LoadedValues = field(default_factory=LoadedValues)
    outputs: tuple[Output, ...] = ()
    failure: RenderFailure | None = None
    warnings: tuple[str, ...] = ()
    """Helm logged these warnings on standard error."""
    notes: tuple[str, ...] = ()
    """These notes tell the user how the render was made. The report shows them."""
    notes_text: str | None = None
    """This is the rendered NOTES.txt, or None if the chart has none or the render failed."""
    lookups: tuple[Lookup, ...] = ()

    def failed_with(self, message: str) -> bool:
        """Tell whether Helm's message holds this text. Helm 3 and 4 break their lines differently."""
        if self.failure is None or self.failure.kind is not FailureKind.HELM:
            return False
        return " ".join(message.split()) in " ".join(self.failure.message.split())
