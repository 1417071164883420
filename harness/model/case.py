"""Defines a case: one render to check, with the user's assertions about it."""

from dataclasses import dataclass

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
    declared_at: tuple[str, int] | None = None
    """The file and line in harness.yaml."""
