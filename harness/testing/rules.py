"""Defines the decorator for rules that users write in Python."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from traceback import extract_tb
from typing import Literal

from harness import model
from harness.rules.registry import CHECK_CRASHED
from harness.rules.rule import Check, Rule
from harness.system.files import label
from harness.testing.objects import Problem
from harness.testing.release import Release

RuleFunction = Callable[[Release], Iterable[Problem | str] | Problem | str | None]


def rule(
    id: str, *, remedy: str, severity: Literal["error", "warning"] = "error"
) -> Callable[[RuleFunction], object]:
    """Declare a rule, in conftest.py or in a module that the entry point `helm_harness.rules` names.

    The function gets each release and yields its problems. Its docstring is the rule's summary.
    """
    from harness.policy.loading import FAMILIES

    if not re.fullmatch(r"[\w.-]+/[\w.-]+", id) or id.partition("/")[0] in FAMILIES:
        raise ValueError(f"the rule id {id!r} must be PACK/NAME, where PACK is not a built-in family")

    def declare(function: RuleFunction) -> Check:
        declared = Rule(id, model.Severity(severity), " ".join((function.__doc__ or id).split()), remedy)

        def run(release: model.Release) -> Iterator[model.Finding]:
            try:
                returned = function(Release(release)) or ()
                problems = [returned] if isinstance(returned, str | Problem) else list(returned)
                if odd := [each for each in problems if not isinstance(each, str | Problem)]:
                    raise TypeError(f"it gave a {type(odd[0]).__name__}, not a message or a problem")
            except Exception as error:
                yield _crash(id, function, error)
                return
            for found in problems:
                problem = Problem(found) if isinstance(found, str) else found
                manifest = None if problem.object is None else problem.object._manifest
                yield declared.finding(manifest, problem.path or None, problem.message)

        return Check((declared,), run)

    return declare


def _crash(rule_id: str, function: RuleFunction, error: Exception) -> model.Finding:
    """Return the error for a Python rule that raised, placed at the rule's own line."""
    code = getattr(function, "__code__", None)
    lines = [
        frame.lineno
        for frame in extract_tb(error.__traceback__)
        if code and frame.filename == code.co_filename
    ]
    return CHECK_CRASHED.finding(
        None,
        None,
        f"the rule {rule_id} stopped with {type(error).__name__}: {error}",
        hint="mend the rule",
        severity=model.Severity.ERROR,
        file=code and label(Path(code.co_filename)),
        line=lines[-1] if lines else code and code.co_firstlineno,
    )
