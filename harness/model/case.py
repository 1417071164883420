"""One render to check: a chart, its values and a cluster."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.model.chart import Chart
from harness.model.cluster import Cluster
from harness.model.paths import Json


@dataclass(frozen=True)
class Assertion:
    """What a case's output must hold: `require` (CEL) is true of everything that `match` selects."""

    match: Json
    require: str
    message: str | None = None
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    """Stable and readable: `web[orm=on-1.34]`."""
    chart: Chart
    cluster: Cluster
    variant: str = "defaults"
    """The part of the id that is neither chart nor Kubernetes version: `orm=on`."""
    axes: tuple[tuple[str, str], ...] = ()
    """The choice made on each matrix axis, or `("case", name)`."""
    values_files: tuple[Path, ...] = ()
    overrides: Json = field(default_factory=dict)
    """Nested values that apply after the files."""
    set_arguments: tuple[str, ...] = ()
    """`--set` arguments as typed; they apply last."""
    release_name: str = "r"
    namespace: str = "default"
    expect: tuple[str, ...] = ()
    """Rule ids that must be found; their findings then don't fail the case."""
    fails_with: str | None = None
    """The render must fail with a message that holds this text."""
    assertions: tuple[Assertion, ...] = ()
    declared_at: tuple[str, int] | None = None
    """The file and line in harness.yaml."""
