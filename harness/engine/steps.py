"""Lists the optional steps of `run_case`, apart from it so that a cached run needn't import it."""

from enum import Flag, auto


class Step(Flag):
    """Names one thing that `run_case` can do after rendering."""

    NONE = 0
    RULES = auto()
    LINT = auto()
    """Run `helm lint`, if this is the chart's primary case."""
    SNAPSHOT = auto()
    """Compare with the stored snapshot, and take it as the release that is upgraded."""
    UPGRADE = auto()
    """With RULES, check the case as an install, then as an upgrade of what came before, and of itself."""
    EFFECTS = auto()
    """With RULES, render again where a value seems to have no effect, or plain `helm template` may differ."""
    REHEARSE = auto()
    """With RULES, also run the real `helm install` and `helm upgrade`."""
    COVERAGE = auto()
    LOCATE = auto()
    """Find each finding's line and redact it. Without this, the result must not be shown or stored."""
