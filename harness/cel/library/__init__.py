"""Every function that a CRD's rules may call. Typing and evaluation both read this one table."""

from harness.cel.library import collections, core, kubernetes, network, text, time
from harness.cel.library.overloads import Overload

FUNCTIONS: dict[str, list[Overload]] = {}
for module in (core, collections, text, time, network, kubernetes):
    for overload in module.OVERLOADS:
        FUNCTIONS.setdefault(overload.function, []).append(overload)
