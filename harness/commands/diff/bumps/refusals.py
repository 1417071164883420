"""Finds which of the user's keys make the new version of a chart fail, by rendering it without them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from harness.commands.diff.bumps.versions import Version, prefixes
from harness.engine.effects.probe import without_keys
from harness.engine.failures import render_findings
from harness.helm.values_schema import SCHEMA_ERROR
from harness.model import FieldPath, Finding
from harness.model.render import FailureKind
from harness.template.analysis.suspects import set_keys

_MAX_REFUSALS = 8
_MAX_TRIES = 6
_TEMPLATE_NAME = re.compile(r'[\w./-]*/templates/[\w./-]+|(?:executing|include|template) "[^"]*"')


class RefusedValues(NamedTuple):
    keys: list[FieldPath]
    """Keys of one name, such as the `expose` of each port."""
    failure: Finding
    message: str
    """The part of Helm's message that is about these keys."""


def refusals(new: Version) -> tuple[list[RefusedValues], Version]:
    """Return the refusals, and the version without the refused keys, which may still fail.

    A template stops at its first refusal, so leaving that key out may show the next.
    """
    found: list[RefusedValues] = []
    while len(found) < _MAX_REFUSALS and (step := next(_explanations(new), None)):
        refusal, new = step
        found.append(refusal)
    return found, new


def shares_fault(first: Version, rest: Version) -> bool:
    """Tell whether a fault that a schema found in the first render is left without the refused keys."""
    faults = (set(_faults(str(each.rendered.failure).splitlines())) for each in (first, rest))
    return bool(set.intersection(*faults))


def _faults(lines: list[str]) -> list[str]:
    return [line.strip(" -") for line in lines if line.lstrip().startswith("-")]


def _explanations(version: Version) -> Iterator[tuple[RefusedValues, Version]]:
    """Yield each group of keys that Helm's message names, and without which that message goes away."""
    failure = version.rendered.failure
    if failure is None or failure.kind is not FailureKind.HELM:
        return
    is_schema = failure.message.startswith(SCHEMA_ERROR)
    for named in _named_keys(version, failure.message)[:_MAX_TRIES]:
        rest = _without(version, named)
        after = rest.rendered.failure.message if rest.rendered.failure else ""
        gone, came = _lines_only_in(failure.message, after), _lines_only_in(after, failure.message)
        # A key that is demanded once it is left out was not the cause.
        demanded = any(re.search(r"missing prop|is required|nil pointer", line) for line in came)
        is_masked = after.startswith(SCHEMA_ERROR) and not is_schema
        if gone and not is_masked and not (demanded and not is_schema):
            keys = _needed(version, named, rest)
            [finding] = render_findings(version.rendered)
            message = (is_schema and "; ".join(_faults(gone))) or finding.message
            yield RefusedValues(keys, finding, message), _without(version, keys)


def _without(version: Version, keys: list[FieldPath]) -> Version:
    return version.with_values(without_keys(version.values, keys))


def _needed(version: Version, keys: list[FieldPath], rest: Version) -> list[FieldPath]:
    """Return those of the namesakes that change the outcome when they alone are put back."""
    if not 1 < len(keys) <= _MAX_REFUSALS:
        return keys
    alone = {key: _without(version, [other for other in keys if other != key]) for key in keys}
    return [key for key in keys if alone[key].rendered.failure != rest.rendered.failure] or keys


def _lines_only_in(text: str, other: str) -> list[str]:
    return [line for line in text.splitlines() if line not in other.splitlines()]


def _named_keys(version: Version, message: str) -> list[list[FieldPath]]:
    """Return the user's keys whose names a message has, by name, with the most fully named first."""
    lines = [set(re.findall(r"[\w-]+", line)) for line in _TEMPLATE_NAME.sub("", message).splitlines()]
    keys = dict.fromkeys(above for key in set_keys(version.values) for above in prefixes(key))
    scores = {
        key: max((len(words.intersection(key)) for words in lines if key[-1] in words), default=0)
        for key in keys
    }
    by_name: dict[object, list[FieldPath]] = defaultdict(list)
    for key in sorted(filter(scores.__getitem__, keys), key=lambda key: (-scores[key], -len(key))):
        by_name[key[-1], scores[key]].append(key)
    return list(by_name.values())
