"""What Helm's patch does to a StatefulSet beyond its frozen fields."""

from collections.abc import Iterator

from harness.model.paths import dig
from harness.rules.upgrade.compare import Refusal, Update


def strategy(update: Update) -> Iterator[Refusal]:
    """Refuse OnDelete if the patch keeps the `rollingUpdate` that the server filled in."""
    path = "spec", "updateStrategy"
    left_over = dig(update.new, *path, "rollingUpdate") and not dig(update.written, *path, "rollingUpdate")
    if left_over and dig(update.new, *path, "type") == "OnDelete":
        yield Refusal(
            (*path, "type"),
            "the rollingUpdate that the server filled in stays",
            unless="the chart writes `rollingUpdate: null`, or Helm replaces the object (--force)",
        )
