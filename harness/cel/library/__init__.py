"""Lists every function that a CRD's rules may call. Type checking and evaluation both read this table."""

from harness.cel.library import collections, core, kubernetes, network, text, time
from harness.cel.library.overloads import Overload
from harness.cel.types import read_types

FUNCTIONS: dict[str, list[Overload]] = {}
for module in (core, collections, text, time, network, kubernetes):
    for since, overloads in module.OVERLOADS.items():
        for declaration, run in overloads.items():
            function, _, signature = declaration.partition("(")
            FUNCTIONS.setdefault(function, []).append(Overload(read_types(signature), run, since))
