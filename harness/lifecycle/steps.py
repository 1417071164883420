"""Gives the outcome of a release's install or upgrade, computed once for all the rules."""

from dataclasses import replace

from harness.lifecycle.argo import as_argo_syncs
from harness.lifecycle.command import Command, deployer_of
from harness.lifecycle.outcome import Fault, Outcome
from harness.lifecycle.revision import SortedRender, sort_render
from harness.lifecycle.store import ObjectStore
from harness.model import Manifest, Release
from harness.model.deployer import Tool


def outcome_of(release: Release, helm_major: int | None = None) -> Outcome:
    """Return what the upgrade from the previous release does, or the install if there is none.

    The default Helm is the release's own, or else the one that updates objects as its deployer does.
    """
    if release.previous is None:
        return install_of(release, helm_major)
    major = helm_major or _own_major(release)
    outcomes = release.derived(_outcomes)
    if ("upgrade", major) not in outcomes:
        outcomes["upgrade", major] = _upgrade(release, release.previous, major)
    return outcomes["upgrade", major]


def install_of(release: Release, helm_major: int | None = None) -> Outcome:
    """Return what a first install of the release's objects does, whatever its previous release."""
    major = helm_major or _own_major(release)
    outcomes = release.derived(_outcomes)
    if ("install", major) not in outcomes:
        command = Command(release, "install", major, ObjectStore(release))
        outcomes["install", major] = command.install(release.derived(_sorted))
    return outcomes["install", major]


def _upgrade(release: Release, previous: Release, major: int) -> Outcome:
    if previous.source:  # The chart is upgraded to itself, and the rules have seen its install.
        installed, before = previous.derived(_sorted), install_of(previous, major)
    else:
        installed = _sort(release, previous.manifests)
        before = Command(release, "install", major, ObjectStore(release)).install(installed)
    command = Command(release, "upgrade", major, before.store.copy_for(release))
    outcome = command.upgrade(installed, release.derived(_sorted))
    # What already stops the previous release's install is no fault of the upgrade.
    known = set(map(_cause, before.faults))
    faults = [fault for fault in outcome.faults if _cause(fault) not in known]
    # Nor is there one previous form of an object that it had twice, and differently.
    identity = outcome.store.identity
    last = {identity(each): each for each in installed.objects}
    twice = {identity(each) for each in installed.objects if last[identity(each)].body != each.body}
    writes = [each for each in outcome.writes if identity(each.new) not in twice]
    return replace(outcome, faults=faults, writes=writes)


def _outcomes(release: Release) -> dict[tuple[str, int], Outcome]:
    return {}


def _sorted(release: Release) -> SortedRender:
    return _sort(release, release.manifests)


def _sort(release: Release, manifests: tuple[Manifest, ...]) -> SortedRender:
    render = sort_render(manifests, release.source)
    return as_argo_syncs(render) if deployer_of(release).tool is Tool.ARGO else render


def _own_major(release: Release) -> int:
    return release.helm_major or (4 if deployer_of(release).server_side else 3)


def _cause(fault: Fault) -> object:
    return (
        fault.kind,
        fault.manifest and (fault.manifest.kind, fault.manifest.name),
        fault.path,
        fault.missing,
    )
