"""ConfigMaps and Secrets that say `immutable: true`."""

from collections.abc import Iterator
from itertools import islice

from harness.model.paths import dig_map
from harness.rules.upgrade.compare import Refusal, Update

_WHY = "the previous release set `immutable: true`"


def sealed(update: Update) -> Iterator[Refusal]:
    if not update.old.get("immutable"):
        return
    if not update.new.get("immutable"):
        yield Refusal(("immutable",), "once true it must stay true")
    for field in "data", "binaryData":
        for _, key in islice(update.differences(field), 1):
            yield Refusal(
                ("stringData" if key in dig_map(update.written, "stringData") else field, key), _WHY
            )
