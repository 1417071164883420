"""Defines a case: one render to check, with the user's assertions about it."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.model.paths import Json
from harness.model.render import RenderRequest, StagedChart


@dataclass(frozen=True)
class Assertion:
    """What a case's output must hold: `require` (CEL) is true of everything that `match` selects."""

    match: Json
    require: str
    message: str | None = None
    file: str | None = None
    line: int | None = None


STAND_IN = "unresolved-"
"""Starts the word that takes the place of a value which only the cluster knows."""


@dataclass(frozen=True)
class Declaration:
    """Says where the user declared a release that they deploy, and what about it can't be known."""

    file: str | None = None
    line: int | None = None
    """The line that gives the chart's version."""
    inputs: tuple[Path, ...] = field(default=(), repr=False)
    """The files that the release was made from. The case holds all that they decide."""
    stand_ins: tuple[str, ...] = ()
    """The variables whose value isn't known."""
    missing: tuple[str, ...] = ()
    """The sources of values that can't be read, such as an encrypted Secret."""
    shared: tuple[str, ...] = ()
    """Its values files that releases of other charts take too."""
    is_generated: bool = False
    """Whether a chart of the repository renders the declaration."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(RenderRequest):
    """A render with a name, and with what the user expects of it."""

    id: str
    """Stable and readable: `web[orm=on-1.34]`."""
    variant: str = "defaults"
    """The part of the id that is neither chart nor Kubernetes version: `orm=on`."""
    axes: tuple[tuple[str, str], ...] = ()
    """The choice made on each matrix axis, or `("case", name)`."""
    expect: tuple[str, ...] = ()
    """Rule ids that must be found; their findings then don't fail the case."""
    fails_with: str | None = None
    """The render must fail with a message that holds this text."""
    assertions: tuple[Assertion, ...] = ()
    alternatives: tuple["Case", ...] = ()
    """For a chart's bare defaults: its other cases on this version, which show whether it needs values."""
    previous_chart: StagedChart | None = None
    """What a rehearsal installs before it upgrades to this case."""
    declaration: Declaration | None = None
    undeployed: bool = False
    """Nobody deploys the chart with these values, so the case is skipped if it has an error."""
    declared_at: tuple[str, int] | None = None
    """The file and line in harness.yaml."""
