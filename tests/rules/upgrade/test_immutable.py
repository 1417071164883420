import copy
import json
from functools import cache
from pathlib import Path

import pytest

from harness.gocompat.yaml import load
from harness.model import format_path
from tests.real_server import judge, verdict
from tests.rules.api.examples import build
from tests.support import findings
from tools.differential.seeds import load_seeds

CHANGES = load(Path(__file__).with_name("changes.yaml").read_text())


@cache
def seeds(version):
    bodies = (seed.body for seed in load_seeds(int(version[2:])))
    return {f"{body['kind']}/{body['metadata']['name']}": body for body in bodies}


def edited(body, edits):
    body = copy.deepcopy(body)
    for path, value in edits.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        parent = body
        for step in steps:
            parent = parent[step] if isinstance(step, int) else parent.setdefault(step, {})
        if value is None:
            parent.pop(last, None)
        else:
            parent[last] = copy.deepcopy(value)
    return body


def upgrade(old, new, version="1.34"):
    return findings(json.dumps(new), "upgrade/", version, previous=json.dumps(old))


def refused(old, new, version):
    return [format_path(found.path) for found in upgrade(old, new, version) if found.severity == "error"]


def sides(name, change, version="1.34"):
    old = edited(seeds(version)[name], change.get("old", {}))
    return old, edited(old, change["new"])


@pytest.mark.parametrize("name", CHANGES)
def test_changes_get_the_servers_verdict(name):
    for change in CHANGES[name]:
        old, new = sides(name, change)
        assert refused(old, new, "1.34") == ([change["at"]] if "at" in change else []), change
        assert verdict(new).accepted, change
        assert verdict(new, old=old).accepted == ("at" not in change), change


@pytest.mark.parametrize("version", ["1.24", "1.29"])
def test_older_servers_agree_too(version):
    pairs = [
        (name, change, *sides(name, change, version))
        for name in CHANGES.keys() & seeds(version)
        for change in CHANGES[name]
    ]
    valid = [pair for pair in pairs if all(judge(version).create(side).accepted for side in pair[2:])]
    assert len(valid) > 50
    assert [
        (name, change)
        for name, change, old, new in valid
        if verdict(new, version, old=old).accepted == bool(refused(old, new, version))
    ] == []


CLAIM_TEMPLATE = {"spec": {"devices": {"requests": [{"name": "a", "exactly": {"deviceClassName": "gpu"}}]}}}
CLASS = "devices.requests.0.exactly.deviceClassName"


@pytest.mark.parametrize(
    ("api_version", "kind", "fields", "path"),
    [
        ("apps/v1", "ControllerRevision", {"revision": 1, "data": {"a": "b"}}, "data.a"),
        ("resource.k8s.io/v1", "ResourceClaim", CLAIM_TEMPLATE, f"spec.{CLASS}"),
        ("resource.k8s.io/v1", "ResourceClaimTemplate", {"spec": CLAIM_TEMPLATE}, f"spec.spec.{CLASS}"),
        (
            "resource.k8s.io/v1",
            "ResourceSlice",
            {"spec": {"driver": "gpu", "nodeName": "a", "pool": {"name": "a", "resourceSliceCount": 1}}},
            "spec.driver",
        ),
        (
            "storage.k8s.io/v1",
            "VolumeAttachment",
            {"spec": {"attacher": "a", "nodeName": "a", "source": {"persistentVolumeName": "a"}}},
            "spec.nodeName",
        ),
    ],
)
def test_rarer_kinds(api_version, kind, fields, path):
    old = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, **fields}
    for edit, accepted in ({path: "other"}, False), ({"metadata.labels.a": "b"}, True):
        new = edited(old, edit)
        assert verdict(new, old=old).accepted == accepted == (not upgrade(old, new))


@pytest.mark.parametrize(
    ("name", "edit", "unless"),
    [
        ("Job/migrate", {"spec.template.spec.containers.0.image": "other"}, "the Job is gone by then"),
        ("Service/shop", {"spec.clusterIP": "10.96.0.9"}, "the one which the cluster gave it"),
        ("Service/shop", {"spec.ipFamilies": ["IPv6"]}, "the cluster's first family"),
        ("PersistentVolumeClaim/plain", {"spec.storageClassName": "fast"}, "the cluster's default class"),
        ("PersistentVolumeClaim/plain", {"spec.volumeName": "disk"}, "bound to that volume"),
    ],
)
def test_what_depends_on_the_cluster_is_a_warning(name, edit, unless):
    unset = {"spec.ipFamilies": None} if "spec.ipFamilies" in edit else {}
    (found,) = upgrade(*sides(name, {"old": unset, "new": edit}))
    assert found.severity == "warning"
    assert unless in found.message


def test_a_patch_to_on_delete_keeps_the_default_rolling_update():
    old = build("StatefulSet", "")
    for rolling_update, accepted in ({}, False), ({"rollingUpdate": None}, True):
        new = edited(old, {"spec.updateStrategy": {"type": "OnDelete", **rolling_update}})
        assert verdict(new, old=old).accepted == accepted == (not upgrade(old, new))


def test_hooks_are_exempt():
    change = {"new": {"spec.template.spec.containers.0.image": "other"}}
    (found,) = upgrade(*sides("Job/queued", change))
    assert 'changes from "example.com/work:1" to "other"' in found.message
    hook = {"metadata.annotations": {"helm.sh/hook": "pre-upgrade"}}
    assert upgrade(*sides("Job/queued", {"old": hook, **change})) == []


def test_objects_are_matched_by_the_namespace_that_they_land_in():
    def moved(name, namespace):
        return upgrade(*sides(name, {"new": {"metadata.namespace": namespace, "roleRef.name": "other"}}))

    assert moved("RoleBinding/shop", "default") and moved("ClusterRoleBinding/watcher", "other")
    assert not moved("RoleBinding/shop", "other")


def test_mending_an_object_that_could_never_be_installed_is_no_change():
    broken = {
        "old": {"spec.selector.matchLabels.app": "typo"},
        "new": {"spec.selector.matchLabels.app": "agent"},
    }
    assert upgrade(*sides("DaemonSet/agent", broken)) == []


@pytest.mark.parametrize("name", ["Job/queued", "Service/shop", "PersistentVolumeClaim/plain"])
def test_the_previous_release_may_be_read_from_a_cluster(name):
    chart = seeds("1.34")[name]
    live = edited(verdict(chart).stored, {"spec.volumeName": "pv-1"} if "Claim" in name else {})
    assert upgrade(live, chart) == []


def test_no_value_of_a_secret_is_shown():
    (found,) = upgrade(*sides("Secret/shop", {"new": {"stringData.note": "hunter2"}}))
    assert found.message == "stringData[note] changes, but the previous release set `immutable: true`"


@pytest.mark.parametrize("junk", [None, "text", 1, [None], {"a": [1]}])
def test_objects_of_any_shape_are_survived(junk):
    for name in CHANGES:
        body = seeds("1.34")[name]
        paths = [
            *(set(body) - {"apiVersion", "kind", "metadata"}),
            *(f"spec.{key}" for key in body.get("spec", ())),
        ]
        for path in paths:
            broken = edited(body, {path: junk})
            assert all(found.path for pair in ((body, broken), (broken, body)) for found in upgrade(*pair))
