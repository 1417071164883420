import pytest

from tests.rules.objects import allowed, binding, make, only, role, verdicts, workload

READ = "apiGroups: [''], resources: [pods], verbs: [get]"
ACCOUNT, ROLE = make("ServiceAccount", "web"), role(READ)
PODS = workload(pod="serviceAccountName: web")


def test_a_missing_role():
    assert "no Role 'web'" in only("warning rbac/missing-role", ACCOUNT, binding())
    assert "names it 'r-web'" in only("error rbac/missing-role", ACCOUNT, binding(), role(READ, name="r-web"))
    assert "roleRef.kind" in only("error rbac/missing-role", ACCOUNT, binding(role_kind="ClusterRole"), ROLE)
    assert verdicts(ACCOUNT, binding(), ROLE) == verdicts(ACCOUNT, binding(), declared=[ROLE]) == []
    assert verdicts(ACCOUNT, binding(), values="existingRole: web") == []


def test_built_in_roles():
    for name in ("view", "system:auth-delegator", "system:anything-else"):
        assert verdicts(ACCOUNT, binding(name, role_kind="ClusterRole")) == []
    assert verdicts(ACCOUNT, binding("system:auth-delegater", role_kind="ClusterRole")) == [
        "error rbac/missing-role"
    ]
    assert verdicts(ACCOUNT, binding("system:auth-delegator")) == ["error rbac/missing-role"]
    reader = "extension-apiserver-authentication-reader"
    assert verdicts(ACCOUNT, binding(reader, meta="namespace: kube-system")) == []
    assert verdicts(ACCOUNT, binding(reader, role_kind="ClusterRole")) == ["error rbac/missing-role"]
    assert "only in namespace 'kube-system'" in only(
        "error ref/namespace", ACCOUNT, binding(reader, namespace="shop"), namespace="shop"
    )


def test_a_missing_account():
    assert "no ServiceAccount 'web'" in only("warning rbac/missing-account", ROLE, binding())
    assert verdicts(ROLE, binding(), make("ServiceAccount", "r-web")) == ["error rbac/missing-account"]
    assert verdicts(ROLE, binding(account="horizontal-pod-autoscaler", namespace="kube-system")) == []
    assert verdicts(ROLE, binding(account="prometheus"), values="scraper: prometheus") == []
    assert verdicts(ROLE, binding(), PODS) == ["warning ref/service-account"]


def test_a_subject_in_the_wrong_namespace():
    assert verdicts(ROLE, ACCOUNT, PODS, binding(), namespace="shop") == ["warning ref/namespace"]


def test_pods_that_do_not_run_as_their_account():
    assert "the pods run as 'default'" in only("warning rbac/unused-account", workload(), *allowed(READ))
    assert verdicts(PODS, *allowed(READ)) == verdicts(workload(), *allowed(READ, "jobs")) == []


def test_a_role_that_nobody_gets():
    assert "no binding gives Role/web to 'web'" in only("warning rbac/unbound-role", PODS, ACCOUNT, ROLE)
    assert verdicts(PODS, ACCOUNT, role(READ, name="web-viewer")) == []
    aggregated = role(
        READ, kind="ClusterRole", meta="labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}"
    )
    assert verdicts(PODS, ACCOUNT, aggregated) == []


LEASES = "apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]"
CONFIG_MAPS = "apiGroups: [''], resources: [configmaps], verbs: ['*']"


@pytest.mark.parametrize(
    ("flags", "granted", "lacking"),
    [
        ("--leader-elect", READ, "get or create or update leases"),
        ("--enable-leader-election=true", LEASES.replace(", update", ""), "update leases"),
        ("--leader-elect", f"{LEASES}, resourceNames: [lock]", "create leases"),
        (
            "--leader-elect, --leader-elect-resource-lock=leases",
            CONFIG_MAPS,
            "get or create or update leases",
        ),
        ("--leader-elect", LEASES, None),
        ("--leader-elect", CONFIG_MAPS, None),
        ("--leader-elect=false", READ, None),
        ("--leader-elect, --kubeconfig=/other", READ, None),
    ],
)
def test_leader_election(flags, granted, lacking):
    objects = workload(f"args: [{flags}]", "serviceAccountName: web"), *allowed(granted)
    if lacking:
        assert only("warning rbac/leader-election", *objects).endswith(f"may not {lacking}")
    else:
        assert verdicts(*objects) == []


def test_leader_election_with_rights_from_elsewhere():
    pods = workload("args: [--leader-elect]", "serviceAccountName: web")
    assert (
        verdicts(pods, ACCOUNT)
        == verdicts(pods, ACCOUNT, binding("cluster-admin", role_kind="ClusterRole"))
        == []
    )
