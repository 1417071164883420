import pytest

from tests.rules.objects import make, only, role, verdicts, workload

CRD = make(
    "CustomResourceDefinition",
    "widgets.shop.example.com",
    "spec: {group: shop.example.com, names: {kind: Widget, plural: widgets}}",
)


def rule(groups, resources, verbs="get", more=""):
    return f"apiGroups: [{groups}], resources: [{resources}], verbs: [{verbs}], {more}"


@pytest.mark.parametrize(
    ("group", "resource", "meant"),
    [
        ("storageclasses.k8s.io", "storageclasses", "storage.k8s.io"),
        ("core", "pods", ""),
        ("apps/v1", "deployments", "apps"),
        ("networking", "ingresses", "networking.k8s.io"),
        ("scheduling.sigs.x-k8s.io", "podgroups", "scheduling.x-k8s.io"),
        ("appgroup.diktyo.k8s.io", "appgroups", "appgroup.diktyo.x-k8s.io"),
        ("shops.example.com", "widgets", "shop.example.com"),
        ("monitoring.coreos.io", "'*'", "monitoring.coreos.com"),
    ],
)
def test_a_near_miss_of_a_group(group, resource, meant):
    report = only("error rbac/unknown-group", CRD, role(rule(group, resource)))
    assert report.startswith("Role/web rules[0].apiGroups[0]: ")
    assert report.endswith(f"did you mean {meant!r}?")


def test_a_near_miss_that_a_crd_defines_is_a_group():
    crd = make(
        "CustomResourceDefinition", "a", "spec: {group: appgroup.diktyo.k8s.io, names: {kind: AppGroup}}"
    )
    assert verdicts(crd, role(rule("appgroup.diktyo.k8s.io", "appgroups"))) == []


def test_a_dead_rule_beside_a_live_one_is_a_warning():
    rules = rule("storageclasses.k8s.io", "storageclasses"), rule("storage.k8s.io", "storageclasses")
    assert verdicts(role(*rules)) == ["warning rbac/unknown-group"]


@pytest.mark.parametrize(
    ("groups", "resources"),
    [
        ("'', apps, extensions", "pods, deployments"),
        ("core, ''", "pods"),
        ("'*'", "anything"),
        ("apps", "'*', '*/scale'"),
        ("unheard-of.example.org", "things, pods"),
        ("metrics.k8s.io", "pods"),
        ("monitoring.coreos.com", "servicemonitors"),
        ("shop.example.com", "widgets, widgets/status, widgets/approve"),
        ("''", "pods/log, pods/exec, nodes/metrics, nodes/proxy, services/finalizers, users"),
        ("''", "services/r-exporter"),
        ("certificates.k8s.io", "signers"),
        ("extensions, networking.k8s.io", "ingresses"),
    ],
)
def test_sound_rules(groups, resources):
    assert verdicts(CRD, role(rule(groups, resources))) == []


@pytest.mark.parametrize(
    ("severity", "group", "resource", "ending"),
    [
        ("error", "''", "configmap", "did you mean 'configmaps'?"),
        ("error", "apps", "Deployment", "did you mean 'deployments'?"),
        ("error", "''", "deployments", "it is in 'apps'"),
        ("error", "''", "pods/logs", "did you mean 'pods/log'?"),
        ("error", "shop.example.com", "widget", "did you mean 'widgets'?"),
        ("error", "cert-manager.io", "Certificates", "resources are lower-case plurals"),
        ("warning", "''", "gadgets", "so that entry grants nothing"),
        ("warning", "''", "configmaps/scale", "it has finalizers"),
        ("warning", "shop.example.com", "widgetpolicies", "which a CRD defines and no rule here names?"),
    ],
)
def test_unknown_resources(severity, group, resource, ending):
    assert only(f"{severity} rbac/unknown-resource", CRD, role(rule(group, resource))).endswith(ending)


@pytest.mark.parametrize("resources", ["tractors", "widgets, tractors/status", "widgets, widgetpolicies"])
def test_a_group_may_hold_more_than_its_known_crds(resources):
    assert verdicts(CRD, role(rule("shop.example.com", resources))) == []


def test_a_warning_about_a_resource_stands_once_in_a_role():
    rules = rule("extensions", "ingresses, ingresses/status"), rule("extensions", "ingresses", "update")
    assert verdicts(role(*rules)) == ["warning rbac/removed-resource"]


def test_a_removed_resource():
    old = rule("extensions", "ingresses")
    report = only("warning rbac/removed-resource", role(old), version="1.22")
    assert "since Kubernetes 1.22" in report
    assert report.endswith("it is in 'networking.k8s.io'")
    assert (
        verdicts(role(old), version="1.21")
        == verdicts(role(old, rule("networking.k8s.io", "ingresses")))
        == []
    )
    policies = role(rule("extensions", "podsecuritypolicies", "use"))
    assert (verdicts(policies, version="1.24"), verdicts(policies, version="1.25")) == (
        [],
        ["warning rbac/removed-resource"],
    )


def test_verbs():
    assert only("error rbac/unknown-verb", role(rule("''", "pods", "read"))).endswith("get, list and watch?")
    assert only("error rbac/unknown-verb", role(rule("''", "pods", "wacth"))).endswith("did you mean watch?")
    assert verdicts(role(rule("''", "pods", "restart"))) == ["warning rbac/unknown-verb"]
    assert only("warning rbac/unknown-verb", role(rule("authentication.k8s.io", "tokenreviews"))).endswith(
        "only create"
    )
    assert (
        verdicts(
            role(
                rule("''", "serviceaccounts", "impersonate, '*'"),
                rule("x.example.com", "things", "read, sync"),
            )
        )
        == []
    )


def test_resource_names():
    def limited(names):
        return role(rule("apps", "statefulsets", more=f"resourceNames: [{names}]"), name="shards")

    database = workload(kind="StatefulSet", name="r-db")
    assert only("warning rbac/resource-name", database, limited("db")).endswith("StatefulSet is named 'r-db'")
    assert "a name like any other" in only("warning rbac/resource-name", limited("'*'"))
    assert verdicts(database, limited("r-db")) == verdicts(database, limited("unrelated")) == []
    assert verdicts(database, limited("db"), values="target: db") == []
    lock = role(
        rule("''", "configmaps", "create"), rule("''", "configmaps", more="resourceNames: [web-lock]")
    )
    assert verdicts(lock, make("ConfigMap", "web")) == []


def test_admission_rules():
    def webhook(resource):
        return make(
            "ValidatingWebhookConfiguration",
            "w",
            f"webhooks: [{{rules: [{{apiGroups: [apps], resources: ['{resource}']}}]}}]",
        )

    assert only("error ref/webhook-resource", webhook("Deployment")).endswith(
        "never matches; did you mean 'deployments'?"
    )
    assert verdicts(webhook("deployments")) == verdicts(webhook("deployments/*")) == []
