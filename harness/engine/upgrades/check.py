"""Runs the rules on a case's upgrades, and keeps what its install doesn't show."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from harness.engine.counterparts import Identity, without_counterparts
from harness.engine.failures import render_findings
from harness.engine.renders import Render, RenderFunction
from harness.engine.rules import RuleSet, run_rules, with_namespace
from harness.engine.upgrades.render import UpgradeRenderer
from harness.engine.upgrades.unstable import unstable_output
from harness.engine.versions import AcrossVersions
from harness.model import Finding, Release, Severity, Trait
from harness.model.paths import without_indices
from harness.model.render import FailureKind, Lookup
from harness.rules.api.server import SERVER_CREATE, SERVER_SCHEMA
from harness.rules.registry import builtin_checks
from harness.rules.rule import Check
from harness.rules.upgrade.immutable import IMMUTABLE
from harness.rules.upgrade.regenerated import regenerated_secrets
from harness.rules.upgrade.renders import INVALID_OBJECT, RENDER_FAILED

Find = Callable[[Release, Iterable[Check]], list[Finding]]

_REFUSALS = ("render/", "yaml/", "schema/", "api/", "install/")
# These rules have twins under `upgrade/`, for the same fault in the steps of an upgrade.
_TWIN_FAMILIES = ("install/", "ref/")
# Names, messages and positions in a list may all differ between two renders of one fault.
_IDENTITIES: tuple[Identity, ...] = (
    lambda found: (found.rule, found.object, found.path, found.message),
    lambda found: (found.rule, found.file, found.line, without_indices(found.path or ())),
)


class CheckedUpgrade(NamedTuple):
    render: Render
    findings: list[Finding]
    """These are the findings that neither the install nor an earlier upgrade has."""


def check_with_upgrades(
    first: Render, render: RenderFunction, rules: RuleSet, find: Find, versions: AcrossVersions
) -> tuple[list[Finding], tuple[CheckedUpgrade, ...]]:
    """Return the findings of a fresh install and of its upgrades, and the upgrades.

    `first` was rendered as an install; its release's `previous` is the base or the snapshot, if any.
    """
    case, rendered, release = first
    install = replace(release, previous=None) if release.previous else release
    upgrades = UpgradeRenderer(render, Render(case, rendered, install))
    was_stopped = rendered.failure and rendered.failure.kind is FailureKind.STOPPED
    from_earlier = upgrades.of(release.previous.manifests) if release.previous and not was_stopped else None
    findings: list[Finding] = []
    if not rendered.failure:
        findings += find(install, versions.checks(install, builtin_checks()))
        # A policy compares the previous release with what an upgrade renders, which may be these objects.
        if from_earlier and upgrades.is_reused(from_earlier):
            findings += run_rules(release, rules.custom)
        else:
            findings += run_rules(install, (*versions.checks(install, rules.policies), *rules.python_checks))
        findings += run_rules(release, rules.assertions)
    checker = _UpgradeChecker(upgrades, rules, find, [*findings, *render_findings(rendered)])
    checked = [checker.check(from_earlier)] if from_earlier else []
    if not rendered.failure and not release.unreadable:
        checked.append(checker.check_itself() if case.sees_cluster else checker.check_stability())
    return [*findings, *(finding for each in checked for finding in each.findings)], tuple(checked)


class _UpgradeChecker:
    """Checks the upgrades of one case in turn, and reports each fault once."""

    def __init__(
        self, renderer: UpgradeRenderer, rules: RuleSet, find: Find, known: Sequence[Finding]
    ) -> None:
        """Set up a checker. `find` runs checks on a release, and `known` holds the install's findings."""
        self._renderer, self._rules, self._find = renderer, rules, find
        self._known = list(known)

    def check(self, upgrade: Render) -> CheckedUpgrade:
        """Check an upgrade from an earlier release."""
        found = self._new(upgrade)
        self._known += found
        return CheckedUpgrade(upgrade, [self._worded(finding, upgrade) for finding in found])

    def check_itself(self) -> CheckedUpgrade:
        """Check the upgrade from the install to the chart's next version."""
        renderer = self._renderer
        upgrade = renderer.of_itself()
        found = self._new_since_install(upgrade)
        if renderer.is_reused(upgrade) and _errors(found):
            upgrade = renderer.for_real(upgrade)  # An error never rests on a guess.
            found = self._new_since_install(upgrade)
        if renderer.usage.is_random:
            found += (with_namespace(each, upgrade.release) for each in regenerated_secrets(upgrade.release))
        versions = f"from {renderer.source.version} to {upgrade.case.chart_version}"
        how = f"found by upgrading the chart to itself, {versions}"
        worded = (self._worded(finding, upgrade) for finding in found)
        return CheckedUpgrade(
            upgrade,
            [
                replace(
                    finding,
                    details="\n".join(filter(None, [finding.details, how])),
                    traits=(*finding.traits, Trait.SELF_UPGRADE),
                )
                for finding in worded
            ],
        )

    def check_stability(self) -> CheckedUpgrade:
        """Check that a second render gives the same objects, for a tool that never renders an upgrade."""
        again = self._renderer.again()
        found = unstable_output(self._renderer.install.release, again.release)
        return CheckedUpgrade(again, [with_namespace(finding, again.release) for finding in found])

    def _new_since_install(self, upgrade: Render) -> list[Finding]:
        faulty = {(found.object, found.path) for found in _errors(self._known) if found.object}
        return [found for found in self._new(upgrade) if (found.object, found.path) not in faulty]

    def _new(self, upgrade: Render) -> list[Finding]:
        found = [*render_findings(upgrade.rendered), *self._run_rules(upgrade)]
        twins = {_place(known) for known in self._known if known.rule.startswith(_TWIN_FAMILIES)}
        found = [
            each
            for each in found
            if each.rule == IMMUTABLE.id or not each.object or _place(each) not in twins
        ]
        warnings = [finding for finding in found if finding.severity is not Severity.ERROR]
        return [
            *without_counterparts(_errors(found), _errors(self._known), _IDENTITIES),
            *without_counterparts(warnings, self._known, _IDENTITIES),
        ]

    def _run_rules(self, upgrade: Render) -> list[Finding]:
        if upgrade.rendered.failure:
            return []
        if not self._renderer.is_reused(upgrade):
            return self._find(upgrade.release, (*builtin_checks(), *self._rules.custom))
        # A server has judged these objects in the install, and can only add its verdict on a change.
        find = run_rules if upgrade.case.previous is upgrade.release.manifests else self._find
        found = find(upgrade.release, self._rules.upgrade_checks)
        return [finding for finding in found if finding.rule not in (SERVER_CREATE.id, SERVER_SCHEMA.id)]

    def _worded(self, finding: Finding, upgrade: Render) -> Finding:
        """Reword a finding to say that it is about an upgrade, and move Helm's failures to `upgrade/`."""
        failure = upgrade.rendered.failure
        if finding.rule.startswith("upgrade/") or finding.is_crash:
            return finding
        if not self._renderer.is_reused(upgrade):
            finding = replace(finding, message=f"on an upgrade: {finding.message}")
        is_refusal = finding.severity is Severity.ERROR and finding.rule.startswith(_REFUSALS)
        if not is_refusal or (failure and failure.kind is not FailureKind.HELM):
            return finding
        if failure:
            finding = replace(finding, rule=RENDER_FAILED.id, hint=RENDER_FAILED.remedy)
        else:
            finding = replace(finding, rule=INVALID_OBJECT.id, message=f"{finding.message} ({finding.rule})")
        for asked in upgrade.rendered.lookups:
            if self._may_exist(asked, upgrade):
                sought = f"{asked.kind}/{asked.name}" if asked.name else asked.kind
                doubt = f"`lookup` found no {sought}; a cluster that has it may not fail"
                return replace(finding, severity=Severity.WARNING, message=f"{finding.message} ({doubt})")
        return finding

    def _may_exist(self, asked: Lookup, upgrade: Render) -> bool:
        """Tell whether a user, a hook or a controller may have made an object that `lookup` missed."""
        install = self._renderer.install.release
        if asked.found or (asked.name and any(map(asked.matches, install.manifests))):
            return False
        if asked.name is None or asked.kind not in ("Secret", "ConfigMap"):
            return True
        mentions = repr([install.values, [old.body for old in upgrade.case.previous or ()]])
        return bool(re.search(rf"(?<![\w.-]){re.escape(asked.name)}(?![\w.-])", mentions))


def _place(finding: Finding) -> object:
    return finding.severity, finding.object and finding.object.kind, finding.file, finding.path


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]
