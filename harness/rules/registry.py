"""Finds every check under `rules/`, and runs checks on a release."""

import importlib
import os
import pkgutil
from collections.abc import Iterable
from functools import cache
from types import ModuleType

import harness.rules
from harness.model import Finding, HarnessError, Release, Severity
from harness.rules.rule import Check, Rule

DEBUG_VARIABLE = "HELM_HARNESS_DEBUG"

CHECK_CRASHED = Rule(
    "lint/check-crashed",
    Severity.WARNING,
    "A check stopped with an exception, so its rules were not applied; an error if it is your own.",
    f"set {DEBUG_VARIABLE}=1 to see the traceback, and report it to the check's author",
    "A Python rule that reads `release.objects[0]['spec']` on an object with no `spec`.",
)


@cache
def _modules() -> tuple[ModuleType, ...]:
    found = pkgutil.walk_packages(harness.rules.__path__, "harness.rules.")
    return tuple(importlib.import_module(module.name) for module in found)


def checks_in(modules: Iterable[ModuleType]) -> tuple[Check, ...]:
    members = (member for module in modules for member in vars(module).values())
    return tuple(dict.fromkeys(member for member in members if isinstance(member, Check)))


@cache
def builtin_checks() -> tuple[Check, ...]:
    return checks_in(_modules())


def all_rules(extra_checks: Iterable[Check] = ()) -> dict[str, Rule]:
    """Every rule by id, sorted: those that checks report, and those that the pipeline itself does."""
    rules = [member for module in _modules() for member in vars(module).values() if isinstance(member, Rule)]
    rules += [rule for check in (*builtin_checks(), *extra_checks) for rule in check.rules]
    return {rule.id: rule for rule in sorted(rules, key=lambda rule: rule.id)}


def run_checks(release: Release, checks: Iterable[Check]) -> list[Finding]:
    findings: list[Finding] = []
    for check in checks:
        try:
            findings.extend(check.run(release))
        except HarnessError:
            raise
        except Exception as error:
            if os.environ.get(DEBUG_VARIABLE):
                raise
            message = f"the check for {check.rules[0].id} stopped with {type(error).__name__}"
            findings.append(CHECK_CRASHED.finding(None, None, message))
    return findings
