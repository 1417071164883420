"""Masks what differs between two renders of one case, down to the word."""

import re
from typing import Any

from harness.snapshot.sequences import common_ends

VARIES = "<varies>"

# Random text is masked a whole token at a time, so that characters that agree by chance change nothing.
_TOKEN = re.compile(
    r"""(?<=-----\n)[ \t]*+(?:[A-Za-z0-9+/=]++\s++)++(?=-----END)  # the body of a PEM block
    | \$2[aby]\$\d\d\$[./A-Za-z0-9]{53}                            # bcrypt
    | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}                  # a UUID
    | \d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\ \+0000\ UTC(?:\ m=\+[\d.]+)?)?
    | (?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{14,}+==?(?![^\s"',;])|[A-Za-z0-9+/]{40,}+)  # base64
    | [A-Za-z0-9]+ | .""",
    re.VERBOSE | re.DOTALL,
)
_RUN_OF_MARKS = re.compile(rf"{VARIES}(?:[-+/.:]?{VARIES})+")


def mask_varying(one: Any, other: Any) -> Any:
    """Return `one` with a mark in place of each part that differs in `other`."""
    if one == other:
        return one
    if isinstance(one, str) and isinstance(other, str):
        return _mask_text(one, other)
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [mask_varying(*pair) for pair in zip(one, other, strict=True)]
    if isinstance(one, dict) and isinstance(other, dict) and len(one) == len(other):
        spare = (key for key in other if key not in one)
        pairs = ((key, key if key in other else next(spare)) for key in one)
        return {mask_varying(key, twin): mask_varying(one[key], other[twin]) for key, twin in pairs}
    return VARIES


def _mask_text(one: str, other: str) -> str:
    ours, theirs = _TOKEN.findall(one), _TOKEN.findall(other)
    if len(ours) == len(theirs):
        masked = "".join(a if a == b else _mark_for(a) for a, b in zip(ours, theirs, strict=True))
    elif "\n" in one and one.count("\n") == other.count("\n"):
        return "\n".join(map(mask_varying, one.split("\n"), other.split("\n")))
    else:
        start, end = common_ends(ours, theirs)
        masked = "".join([*ours[:start], VARIES, *ours[len(ours) - end :]])
    return _RUN_OF_MARKS.sub(VARIES, masked)


def _mark_for(token: str) -> str:
    """Return the mark for a token. A PEM body keeps the indentation and the line break around it."""
    core = token.strip()
    return token.replace(core, VARIES, 1) if core else VARIES
