"""The model of Helm's steps, as the rules report it and as the real Helm confirms it."""

import os

import pytest

from harness.helm.program import find_helm
from harness.lifecycle.builtin import EVERY_NAMESPACE, GROUPS, NAMES
from harness.model import Cluster, KubeVersion
from harness.rules.install.ids import BY_FAULT
from harness.server.rehearsal import rehearsal
from tests.lifecycle.releases import files_of, release_of, verdicts
from tests.lifecycle.scenarios import SCENARIOS
from tests.real_server import control_plane
from tests.support import write_chart

# Rehearsing them all takes two minutes.
REHEARSED = list(SCENARIOS)[:: 1 if os.environ.get("REHEARSE_ALL") else 12]


@pytest.mark.parametrize("name", SCENARIOS)
def test_verdicts(name):
    helm3, helm4, *sides = SCENARIOS[name]
    for helm, verdict, other in (3, helm3, helm4), (4, helm4, helm3):
        expected = [verdict, f"{other}?"] if other.rstrip("?") != verdict.rstrip("?") else verdict.split()
        assert sorted(verdicts(release_of(*sides, helm=helm))) == sorted(expected), helm


@pytest.mark.parametrize("helm", ["3", "4"])
@pytest.mark.parametrize("name", REHEARSED)
def test_the_real_helm_agrees(name, helm, tmp_path):
    helm3, helm4, new, old, declared = SCENARIOS[name]
    cluster = release_of(new, declared=declared).cluster
    with rehearsal(control_plane(), find_helm(helm), cluster, "ns", "r") as real:
        result = real.install(write_chart(tmp_path / "old" / "web", files_of(old or new)))
        if old:
            assert not result.failure
            result = real.upgrade(write_chart(tmp_path / "new" / "web", files_of(new)))
    verdict = helm3 if helm == "3" else helm4
    assert not result.undecided
    assert bool(result.failure) == (verdict[-1:] not in ("", "?")), result.failure


def test_kubernetes_has_the_objects_that_we_take_for_its_own():
    with rehearsal(control_plane(), find_helm("4"), Cluster(KubeVersion(34)), "ns", "r") as real:
        for (kind, namespace), names in NAMES.items():
            api = f"/apis/{GROUPS[kind]}/v1" if kind in GROUPS else "/api/v1"
            place = f"/namespaces/{namespace.replace(EVERY_NAMESPACE, 'ns')}" if namespace else ""
            plural = kind.lower() + ("es" if kind.endswith("s") else "s")
            items = real.client.request("GET", f"{api}{place}/{plural}").body["items"]
            assert names <= {item["metadata"]["name"] for item in items}, kind


def test_every_kind_of_fault_has_a_scenario():
    shown = {verdict.rstrip("?") for scenario in SCENARIOS.values() for verdict in scenario[:2]}
    lacking = [pair for pair in BY_FAULT.values() if shown.isdisjoint(rule.id for rule in pair.values())]
    assert [pair["install"].id for pair in lacking] == ["install/empty-crd-file"]  # See test_rules.py.
