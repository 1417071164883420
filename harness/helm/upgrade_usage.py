"""Finds what, in a chart's template code, can make an upgrade render differently from an install."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from harness.helm.actions import QUOTED, actions, actions_in
from harness.model import ChartSource, Json
from harness.model.paths import leaves
from harness.model.render import Output
from harness.system.memoize import memoize

REVISION = r"\b(?:IsUpgrade|IsInstall|Revision)\b|\.Release\b[^.]"
_RANDOM = r"(?<![\w.$])(?:rand[A-Z]\w+|uuidv4|shuffle|genPrivateKey)\b"
_SALTED = r"(?<![\w.$])(?:htpasswd|bcrypt|encryptAES|gen(?:CA|SelfSigned|Signed)\w*)\b"
_HASH = r"(?:sha\d+|adler32)sum"
_WORDS = re.compile(
    r"IsUpgrade|IsInstall|Revision|\.Release\b[^.]|Chart\.Version|\.Chart\b[^.]|APIVersions|sum\b|now\b"
    r"|rand[A-Z]|uuidv4|shuffle|htpasswd|crypt|gen[CPS]"
)
_FIELD = re.compile(r"^ *([\w./-]+:) +(\{\{[^{}\n]*\}\})$", re.MULTILINE)
_DEFINES = re.compile(r"\{\{-?\s*(?:define|block)\b")
_NAME = re.compile(rf"{QUOTED}|(?<![\w.$])([a-zA-Z]\w*|:?=)")
# These only arrange text, so that the version shows wherever it goes.
_PRINTING = {
    *("", "print", "printf", "quote", "squote", "toString", "replace", "trunc", "trimSuffix", "trimPrefix"),
    *("lower", "default", "include", "template", "indent", "nindent"),
}


class UpgradeUsage(NamedTuple):
    """Describes what a chart's templates appear to use, although that code may never run."""

    reads_revision: bool
    is_random: bool
    is_salted: bool
    """This is true if templates make certificates or salted hashes, which differ on every render."""
    reads_clock: bool
    hides_version: bool
    """The chart's version may decide something, or reach the output in a form that doesn't show it."""
    api_questions: str
    """These template actions ask which APIs the cluster serves."""

    @property
    def varies(self) -> bool:
        """Tell whether two renders with the same inputs may differ."""
        return self.is_random or self.is_salted or self.reads_clock


def upgrade_usage(source: ChartSource, values: Json) -> UpgradeUsage:
    """Read the chart's templates, and the files and values that they may pass to `tpl`."""
    return _usage((*_chart_actions(source), *_actions_in_values(values)))


def may_show_random(source: ChartSource, values: Json, outputs: Iterable[Output]) -> bool:
    """Tell whether a random function may have run. `key: {{ uuidv4 }}` has not if no output has the key."""
    keys = _random_keys(source)
    if keys is None or any(re.search(_RANDOM, action) for action in _actions_in_values(values)):
        return True
    return any(key in output.text for output in outputs for key in keys)


@memoize(4, key=lambda source: source.digest or source)
def _random_keys(source: ChartSource) -> set[str] | None:
    """Return the YAML keys that a chart's random values are printed after, or None if one has no such key."""
    # What a named template writes may be encoded or hashed before it reaches the output.
    texts = (
        chart.text(name)
        for chart in source.family()
        for name in chart.templates
        if name.endswith((".yaml", ".yml")) and "/_" not in name and not _DEFINES.search(chart.text(name))
    )
    keys = [key for text in texts for key, action in _FIELD.findall(text) if re.search(_RANDOM, action)]
    every = sum(bool(re.search(_RANDOM, action)) for action in _chart_actions(source))
    return set(keys) if len(keys) == every else None


@memoize(4, key=lambda source: source.digest or source)
def _chart_actions(source: ChartSource) -> tuple[str, ...]:
    found = list(actions(source, _WORDS))
    for chart in source.family():
        for name, data in chart.files.items():
            if b"{{" not in data or name.startswith(("templates/", "crds/", "README")):
                continue
            found += (
                _actions_in_values(chart.values)
                if name == "values.yaml"
                else actions_in(chart.text(name), _WORDS)
            )
    return tuple(found)


def _actions_in_values(values: Json) -> Iterator[str]:
    for _, value in leaves(values):
        if isinstance(value, str) and "{{" in value:
            yield from actions_in(value, _WORDS)


def _usage(found: Sequence[str]) -> UpgradeUsage:
    code = "\n".join(found)
    return UpgradeUsage(
        reads_revision=bool(re.search(REVISION, code)),
        is_random=bool(re.search(_RANDOM, code)),
        is_salted=bool(re.search(_SALTED, code)),
        reads_clock=any("now" in action and "now" in _NAME.findall(action) for action in found),
        hides_version=any(map(_hides_version, found)),
        api_questions="\n".join(action for action in found if "APIVersions" in action),
    )


def _hides_version(action: str) -> bool:
    if re.search(r"Chart\.Version|(?:with|=)\s+\$?\w*\.Chart\b[^.]", action):
        return not _PRINTING.issuperset(_NAME.findall(action))
    # A whole checksum fits only an annotation. A part of one may go in a name or a label.
    return bool(re.search(r"adler32sum|trunc|substr", action) and re.search(_HASH, action))
