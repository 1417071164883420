"""Lists every function that a CRD's rules may call. Type checking and evaluation both read this table."""

from harness.cel.library import collections, core, kubernetes, network, text, time
from harness.cel.library.overloads import Overload

FUNCTIONS: dict[str, list[Overload]] = {}
for module in (core, collections, text, time, network, kubernetes):
    for overload in module.OVERLOADS:
        FUNCTIONS.setdefault(overload.function, []).append(overload)
