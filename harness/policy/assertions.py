"""Checks the `assert` entries of a case in harness.yaml."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from harness.model import Assertion, Finding, HarnessError, Release, Severity
from harness.plan.yaml_document import published_schema
from harness.policy.loading import SCHEMA
from harness.policy.policy import CelRequirement
from harness.rules.rule import Rule, check

FAILED = Rule(
    "assert/failed",
    Severity.ERROR,
    "An assertion of a case is false, or has no value, for something that it selects.",
    "mend the chart, or the assertion if the new output is what you want",
    "assert: [{match: {kinds: Deployment}, require: object.spec.replicas == 2}]    # it renders 1",
)
NOTHING_SELECTED = Rule(
    "assert/nothing-selected",
    Severity.ERROR,
    "An assertion of a case selects nothing, so it proves nothing.",
    "mend its match; to assert that something is absent, leave match out and test release.objects",
    "assert: [{match: {kinds: Ingres}, require: has(object.spec.tls)}]",
)


def compile_assertion(assertion: Assertion) -> CelRequirement:
    """Return the compiled assertion, or raise HarnessError with its file and line if it can't work."""
    entry = {"match": assertion.match, "require": assertion.require, "message": assertion.message}
    try:
        return _compiled(json.dumps(entry))
    except HarnessError as error:
        raise HarnessError(error.cause, assertion.file, assertion.line) from None


@lru_cache(maxsize=1024)
def _compiled(text: str) -> CelRequirement:
    from harness.plan.schema_errors import first_problem

    entry = json.loads(text)
    schema = {"$defs": published_schema(SCHEMA)["$defs"], "properties": {"match": {"$ref": "#/$defs/match"}}}
    if problem := first_problem(entry, schema, "", lambda *_: 1):
        raise problem
    requirement = CelRequirement(entry)
    for _, cause in requirement.problems():
        raise HarnessError(cause)
    return requirement


@check(FAILED, NOTHING_SELECTED)
def ASSERTIONS(release: Release) -> Iterator[Finding]:
    for assertion in release.case.assertions if release.case else ():
        requirement = compile_assertion(assertion)
        if not requirement.match.select(release):
            kinds = ", ".join(sorted({manifest.kind for manifest in release.manifests})) or "no object"
            message = f"nothing matches {json.dumps(assertion.match)}; the case renders {kinds}"
            yield NOTHING_SELECTED.finding(None, None, message, file=assertion.file, line=assertion.line)
        claim = " ".join(assertion.require.split())
        hint = f"{FAILED.remedy} ({assertion.file}:{assertion.line})" if assertion.file else None
        for violation in requirement.violations(release):
            message = violation.message or f"`{claim}` is false"
            if violation.cause:
                message = f"`{claim}` has no value: {violation.cause.removeprefix('require: ')}"
            finding = violation.finding(FAILED, message, hint)
            yield (
                finding if violation.manifest else replace(finding, file=assertion.file, line=assertion.line)
            )
