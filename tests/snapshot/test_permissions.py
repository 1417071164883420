import pytest

from harness.gocompat.yaml import load
from harness.model import Manifest
from harness.snapshot.permissions import new_permissions


def rbac(text):
    return Manifest({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", **load(text)})


def role(verbs="get", resources="pods", groups="''", more=""):
    return rbac(f"rules: [{{apiGroups: [{groups}], resources: [{resources}], verbs: [{verbs}], {more}}}]")


def pod(spec):
    return Manifest({"apiVersion": "v1", "kind": "Pod", "spec": load(spec)})


BINDING = (
    "{roleRef: {kind: ClusterRole, name: %s}, subjects: [{kind: ServiceAccount, name: a, namespace: ns}]}"
)


@pytest.mark.parametrize(
    ("narrow", "wide", "text"),
    [
        (role(), role("get, delete"), "now grants delete on pods"),
        (role(), role("'*'"), "now grants * on pods"),
        (role(), role(resources="pods, pods/exec"), "now grants get on pods/exec"),
        (role(), role(groups="'', apps"), "now grants get on pods.apps"),
        (role(more="resourceNames: [a]"), role(), "now grants get on pods"),
        (
            rbac("rules: [{nonResourceURLs: [/metrics], verbs: [get]}]"),
            rbac("rules: [{nonResourceURLs: ['/*'], verbs: [get]}]"),
            "now grants get on /*",
        ),
        (rbac("{}"), rbac(BINDING % "admin"), "now gives ClusterRole/admin to ServiceAccount ns/a"),
        (pod("hostNetwork: false"), pod("hostNetwork: true"), "now has hostNetwork"),
        (pod("volumes: 3"), pod("volumes: [{hostPath: {path: /}}]"), "now mounts the node's /"),
        (
            pod("containers: [{name: c}]"),
            pod("containers: [{name: c, securityContext: {privileged: true}}]"),
            "now has privileged in container c",
        ),
    ],
)
def test_widening_is_named_and_narrowing_is_not(narrow, wide, text):
    assert list(new_permissions(narrow, wide)) == [text]
    assert list(new_permissions(wide, narrow)) == list(new_permissions(wide, wide)) == []
