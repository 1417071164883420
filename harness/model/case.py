"""Defines a case: one render to check, with the user's assertions about it."""

from dataclasses import dataclass, field
from pathlib import Path

from harness.model.paths import Json
from harness.model.render import RenderRequest, StagedChart


@dataclass(frozen=True)
class Assertion:
    """Demands that `require`, a CEL expression, is true of every object that `match` selects."""

    match: Json
    require: str
    message: str | None = None
    file: str | None = None
    line: int | None = None


STAND_IN = "unresolved-"
"""This prefix starts the placeholder for a value that only the cluster knows."""


@dataclass(frozen=True)
class Declaration:
    """Says where the user declared a release that they deploy, and what about it can't be known."""

    file: str | None = None
    line: int | None = None
    """This line gives the chart's version."""
    inputs: tuple[Path, ...] = field(default=(), repr=False)
    """The release was made from these files."""
    stand_ins: tuple[str, ...] = ()
    """The values of these variables are unknown, so placeholders stand in for them."""
    missing: tuple[str, ...] = ()
    """These sources of values can't be read, such as an encrypted Secret."""
    shared: tuple[str, ...] = ()
    """Releases of other charts use these values files too."""
    is_generated: bool = False
    """This is true if a chart of the repository renders the declaration."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(RenderRequest):
    """Adds an id and the user's expectations to a render request."""

    id: str
    """The id is stable and readable, such as `web[orm=on-1.34]`."""
    variant: str = "defaults"
    """This is the part of the id between the chart and the Kubernetes version, such as `orm=on`."""
    axes: tuple[tuple[str, str], ...] = ()
    """These pairs give the choice on each matrix axis, or `("case", name)` for a named case."""
    expect: tuple[str, ...] = ()
    """These rules must report a finding, which then doesn't fail the case."""
    fails_with: str | None = None
    """The render must fail with a message that holds this text."""
    assertions: tuple[Assertion, ...] = ()
    alternatives: tuple["Case", ...] = ()
    """For the default values, these are the chart's other cases, which show whether it needs values."""
    previous_chart: StagedChart | None = None
    """A rehearsal installs this chart before it upgrades to this case."""
    declaration: Declaration | None = None
    undeployed: bool = False
    """Nobody deploys the chart with these values, so the case is skipped if it has an error."""
    declared_at: tuple[str, int] | None = None
    """This is the file and line that declare the case in harness.yaml."""
