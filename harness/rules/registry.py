"""Finds every check under `rules/`, and runs checks so that a crash hides as little as possible."""

import importlib
import os
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from types import ModuleType

import harness.rules
from harness.model import Finding, HarnessError, Json, Manifest, Release, Severity
from harness.rules.causes import without_repeated_steps
from harness.rules.rule import Check, Rule

DEBUG_VARIABLE = "HELM_HARNESS_DEBUG"

CHECK_CRASHED = Rule(
    "lint/check-crashed",
    Severity.ERROR,
    "A check stopped with an exception, so its rules were not applied to the object that is named, or, if "
    "none is, to the release.",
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
    """Return every rule by id, sorted, whether a check or the engine reports it."""
    rules = [member for module in _modules() for member in vars(module).values() if isinstance(member, Rule)]
    rules += [rule for check in (*builtin_checks(), *extra_checks) for rule in check.rules]
    return {rule.id: rule for rule in sorted(rules, key=lambda rule: rule.id)}


def run_checks(release: Release, checks: Iterable[Check]) -> list[Finding]:
    """Return what the checks find. A crash is a finding too, and costs only the objects that cause it."""
    findings: list[Finding] = []
    for check in checks:
        found, error = _attempt(check, release)
        findings += _contain_crash(check, release, found, error) if error else found
    return without_repeated_steps(findings)


def _attempt(check: Check, release: Release) -> tuple[list[Finding], str | None]:
    """Return the findings up to the end or a crash, and the name of the exception if there was one."""
    found: list[Finding] = []
    try:
        found.extend(check.run(release))
    except HarnessError:
        raise
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            raise
        # Only the name: the text may quote a Secret, and the traceback holds on to the memory.
        return found, type(error).__name__
    return found, None


def _contain_crash(check: Check, release: Release, partial: list[Finding], error: str) -> list[Finding]:
    """Report each object that crashes the check, and run the check again on all the others."""
    stopped = f"the check for {check.rules[0].id} stopped with"
    if _attempt(check, _restricted(release, []))[1]:
        return [*partial, CHECK_CRASHED.finding(None, None, f"{stopped} {error}")]
    sound: list[Manifest] = []
    culprits = dict(_bisect(check, release, release.manifests, sound))
    crashes = [
        CHECK_CRASHED.finding(culprit, None, f"{stopped} {name} on {culprit.ref}")
        for culprit, name in culprits.items()
    ]
    # The culprits count as being on the cluster, whole or at least by name, so that references to them hold.
    stubs = [Manifest(_identity(culprit)) for culprit in culprits]
    for declared in (culprits, stubs, ()) if culprits else ():
        found, again = _attempt(check, _restricted(release, sound, declared))
        if not again:
            return [*crashes, *found]
    return [*partial, CHECK_CRASHED.finding(None, None, f"{stopped} {error}")]


def _bisect(
    check: Check, release: Release, candidates: tuple[Manifest, ...], sound: list[Manifest]
) -> Iterator[tuple[Manifest, str]]:
    """Yield each candidate that crashes the check when it joins `sound`, and add the others to `sound`."""
    error = _attempt(check, _restricted(release, [*sound, *candidates]))[1]
    if not error:
        sound += candidates
    elif len(candidates) == 1:
        yield candidates[0], error
    elif half := len(candidates) // 2:
        yield from _bisect(check, release, candidates[:half], sound)
        yield from _bisect(check, release, candidates[half:], sound)


def _restricted(release: Release, kept: list[Manifest], declared: Iterable[Manifest] = ()) -> Release:
    """Return the release with only the kept objects. The others leave the previous release too."""
    previous = release.previous
    if previous:
        gone = {(m.kind, m.name) for m in release.manifests} - {(m.kind, m.name) for m in kept}
        earlier = tuple(m for m in previous.manifests if (m.kind, m.name) not in gone)
        previous = replace(previous, manifests=earlier)
    cluster = replace(release.cluster, objects=(*release.cluster.objects, *declared))
    return replace(release, manifests=tuple(kept), previous=previous, cluster=cluster)


def _identity(manifest: Manifest) -> Json:
    metadata = {"name": manifest.name, "namespace": manifest.namespace}
    return {"apiVersion": manifest.api_version, "kind": manifest.kind, "metadata": metadata}
