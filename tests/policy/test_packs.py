import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.kube.manifests import parse_manifests
from harness.model import KubeVersion, Manifest, Release
from harness.model.paths import leaves
from harness.policy.examples import example_release, run_examples
from harness.policy.loading import bundled_packs, load_policies, read_policies
from harness.rules.registry import run_checks
from tests.support import release

PACKS = list(bundled_packs())
POLICIES = read_policies([], PACKS, quick=False)


def packs_of(checks):
    return {check.rules[0].id.partition("/")[0] for check in checks}


def messages(text, version="1.34", **fields):
    found = run_checks(release(text, version, **fields), load_policies([], []))
    return [f"{finding.rule}: {finding.message}" for finding in found]


def test_every_example_holds():
    results = run_examples([], PACKS)
    assert [result for result in results if result.problem] == []
    assert {result.rule for result in results} == {policy.rule.id for policy in POLICIES}


def test_every_policy_is_documented_and_has_both_kinds_of_example():
    for policy in POLICIES:
        entry = policy.requirement.entry
        assert entry["examples"]["pass"] and entry["examples"]["fail"], policy.rule.id
        assert "${" not in entry["summary"] + entry["hint"], policy.rule.id


def test_the_quick_reading_gives_the_same_policies():
    for quick, full in zip(read_policies([], PACKS), POLICIES, strict=True):
        assert quick.requirement.entry | {"examples": 0} == full.requirement.entry | {"examples": 0}
        [shown] = parse_manifests(quick.rule.example).manifests
        assert shown.body.keys() == full.requirement.entry["examples"]["fail"][0].keys()


def test_which_packs_are_on():
    default = {"katalyst", "scheduler-plugins", "crane", "kubelet"}
    assert packs_of(load_policies([], [])) == default
    assert packs_of(load_policies([], ["restricted"])) == default | {"baseline", "restricted"}
    assert len(load_policies([], ["baseline", "restricted"])) == len(load_policies([], ["restricted"]))


def test_the_default_packs_need_no_cel_for_other_software():
    script = """
import sys
from harness.policy.loading import load_policies
from tests.support import release
objects = release("{apiVersion: v1, kind: Pod, spec: {containers: [{image: nginx}]}}")
assert not [finding for check in load_policies([], []) for finding in check.run(objects)]
assert not {"lark", "jsonschema"} & set(sys.modules)
"""
    root = bundled_packs()["crane"].parent.parent
    assert subprocess.run([sys.executable, "-c", script], cwd=root).returncode == 0


def test_a_scheduler_that_is_too_new_names_what_it_waits_for():
    pod = "{apiVersion: v1, kind: Pod, spec: {containers: [{image: 'scheduler-plugins/kube-scheduler:v0.24.9'}]}}"
    [on_19], [on_23] = messages(pod, "1.19"), messages(pod, "1.23")
    assert "v0.24.9" in on_19 and "PodDisruptionBudget" in on_19 and "CSIStorageCapacity" in on_19
    assert "PodDisruptionBudget" not in on_23 and "CSIStorageCapacity" in on_23


def test_a_cpu_manager_change_is_seen_through_a_renamed_configmap():
    config = "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {}}}, data: {{kubelet: {}}}}}"
    old = config.format("a", '"kind: KubeletConfiguration\\ncpuManagerPolicy: static"')
    new = config.format("b", '"kind: KubeletConfiguration"')
    [message] = messages(new, previous=old)
    assert "from static to none" in message and "cpu_manager_state" in message
    assert messages(f"{old}\n---\n{new}", previous=old) == []


def test_an_old_group_is_fine_where_its_crd_is_installed():
    role = "{kind: Role, rules: [{apiGroups: [scheduling.sigs.k8s.io]}]}"
    crd = "\n---\n{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {{group: {}, names: {{kind: A}}}}}}"
    old, new = crd.format("scheduling.sigs.k8s.io"), crd.format("scheduling.x-k8s.io")
    assert len(messages(role + new)) == 1
    assert messages(role + old + new) == messages(role) == []


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


@pytest.mark.parametrize("pack", PACKS)
@given(data=st.data())
def test_an_object_of_any_shape_crashes_no_policy(pack, data):
    policy = data.draw(st.sampled_from([each for each in POLICIES if each.rule.id.startswith(f"{pack}/")]))
    example = data.draw(st.sampled_from(policy.requirement.entry["examples"]["fail"]))
    sound = example_release(example, KubeVersion(34))
    bodies = [manifest.body for manifest in sound.manifests]
    path, _ = data.draw(st.sampled_from(list(leaves(bodies))))
    path = path[: data.draw(st.integers(2, len(path)))]
    bodies = replaced(
        bodies, path, data.draw(st.sampled_from([None, 1, 1.5, True, "", [], [None], {}, [[]]]))
    )
    found = policy.run(Release(tuple(map(Manifest, bodies)), sound.cluster))
    assert {finding.rule for finding in found} <= {policy.rule.id, "lint/policy-not-evaluated"}
