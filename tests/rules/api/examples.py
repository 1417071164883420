"""Reads cases/*.txt. Under a `[base]` from bases.yaml, a line is

    RULE END-OF-PATH [@MINOR] | fields that the server refuses | a near miss that it accepts

The fields are a YAML flow map without its braces. In them, `a*63` is 63 letters. MINOR is 34 if left out.
"""

import re
from pathlib import Path
from typing import NamedTuple

from harness.gocompat.yaml import load
from harness.model.paths import merged

FOLDER = Path(__file__).with_name("cases")
BASES = load((FOLDER / "bases.yaml").read_text())


class Example(NamedTuple):
    place: str
    rule: str
    path_end: str
    minor: int
    base: str
    refused: str
    accepted: str


def read_examples():
    for file in sorted(FOLDER.glob("*.txt")):
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if line.startswith("["):
                base = line.strip("[]")
            elif line:
                head, refused, accepted = line.split(" | ")
                rule, path_end, minor = re.fullmatch(r"(\S+) (.+?)(?: @(\d+))?", head).groups("34")
                yield Example(
                    f"{file.name}:{number}", f"api/{rule}", path_end, int(minor), base, refused, accepted
                )


def build(base, fields):
    stretched = re.sub(r"\ba\*(\d+)", lambda match: "a" * int(match[1]), fields)
    return _filled(BASES[base], load(f"{{{stretched}}}"))


def _filled(value, fields):
    if isinstance(value, list):
        return [_filled(item, fields) for item in value]
    if not isinstance(value, dict):
        return value
    rest = {key: _filled(item, fields) for key, item in value.items() if key != "HERE"}
    return merged(rest, fields) if "HERE" in value else rest
