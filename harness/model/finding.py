"""Defines a finding: one thing that is wrong, and where."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from harness.model.manifest import Manifest, ObjectRef
from harness.model.paths import FieldPath, Json


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Trait(StrEnum):
    """A trait says what sort of fault a finding is, so that no program has to read its message."""

    ABOUT_INPUT = auto()
    """It remarks on the values that were given, and proves no fault in the chart."""
    MISSING_OBJECT = auto()
    """It misses an object that the user may have created outside the release."""
    SELF_UPGRADE = auto()
    """It was found by upgrading the chart to itself, so it is about upgrades that are yet to come."""
    HELM_STEP = auto()
    """It says what a fault does to Helm's command, and another rule may report the fault itself."""
    DUPLICATE = auto()
    WRONG_TYPE = auto()
    NIL_POINTER = auto()


class ValueOrigin(NamedTuple):
    """Names the values key that filled a faulty field, and where it was set."""

    key: str
    file: str | None
    line: int | None


class Change(NamedTuple):
    """A change is the difference in one field of an object, with each side ready to show."""

    path: str
    """The path reads like `spec.containers[web].args[--port]`, and is empty for a whole object."""
    before: str | None
    """Each side is YAML or some lines of a long text, or None where the field is absent."""
    after: str | None


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    hint: str | None = None
    object: ObjectRef | None = None
    path: FieldPath | None = None
    file: str | None = None
    line: int | None = None
    """This is the line in `file`, or None unless it is certain."""
    source_line: str | None = None
    """This is the text of that line."""
    details: str | None = None
    """These lines are shown under the message, such as a diff."""
    changes: tuple[Change, ...] = ()
    """These are the differences from a snapshot, of which `details` shows the start."""
    value_origin: ValueOrigin | None = None
    chart: str | None = None
    cases: tuple[str, ...] = ()
    values: Json | None = field(default=None, hash=False)
    """These are the fewest values with which `explore` saw the finding."""
    reproduce: str | None = None
    """This command shows the finding again."""
    baseline_path: FieldPath | None = None
    """Baselines and `ignore` know the finding by this path, if `path` leads on to a field within it."""
    traits: tuple[Trait, ...] = field(default=(), compare=False, repr=False)
    manifest: Manifest | None = field(default=None, compare=False, repr=False)
    """The object itself is kept only until the finding has been located and filtered."""
    output_line: int | None = field(default=None, compare=False)
    """This line in the output of `file` places a finding that `path` can't."""

    @property
    def is_crash(self) -> bool:
        """Tell whether the finding reports a crashed check. No setting silences such a finding."""
        return self.rule == "lint/check-crashed"
