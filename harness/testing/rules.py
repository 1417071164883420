"""Rules written in Python."""

import re
from collections.abc import Callable, Iterable, Iterator

from harness import model
from harness.rules.rule import Check, Rule
from harness.testing.objects import Problem
from harness.testing.release import Release

RuleFunction = Callable[[Release], Iterable[Problem | str] | None]


def rule(id: str, *, remedy: str, severity: str = "error") -> Callable[[RuleFunction], object]:
    """Declare a rule, in conftest.py or in a module that the entry point `helm_harness.rules` names.

    The function gets each release and yields its problems. Its docstring is the rule's summary.
    """
    from harness.policy.loading import FAMILIES

    if not re.fullmatch(r"[\w.-]+/[\w.-]+", id) or id.partition("/")[0] in FAMILIES:
        raise ValueError(f"the rule id {id!r} must be PACK/NAME, where PACK is not a built-in family")

    def declare(function: RuleFunction) -> Check:
        declared = Rule(id, model.Severity(severity), " ".join((function.__doc__ or id).split()), remedy)

        def run(release: model.Release) -> Iterator[model.Finding]:
            for found in function(Release(release)) or ():
                problem = Problem(found) if isinstance(found, str) else found
                manifest = None if problem.object is None else problem.object._manifest
                yield declared.finding(manifest, problem.path or None, problem.message)

        return Check((declared,), run)

    return declare
