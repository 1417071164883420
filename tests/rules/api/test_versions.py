import pytest

from harness.kube.catalog import served
from tests.custom_resources import crd, refusals, stream, widget
from tests.real_server import judge, verdict
from tests.support import findings, manifests

BUDGET = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}"
VERSION_RULES = ("api/not-served", "api/deprecated")


def about(api_version, kind, version="1.34", **fields):
    found = findings(
        f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}", VERSION_RULES, version, **fields
    )
    return [f"{finding.severity}: {finding.message}; {finding.hint}" for finding in found]


def test_agrees_with_the_server_on_a_removed_version():
    assert (refusals(BUDGET, "1.24"), refusals(BUDGET, "1.29")) == ([], ["api/not-served"])


@pytest.mark.parametrize(
    ("api_version", "kind", "version", "words"),
    [
        ("policy/v1beta1", "PodDisruptionBudget", "1.25", "removed in Kubernetes 1.25; use policy/v1,"),
        ("extensions/v1beta1", "Ingress", "1.22", "removed in Kubernetes 1.22; use networking.k8s.io/v1,"),
        ("extensions/v1beta1", "Deployment", "1.16", "removed in Kubernetes 1.16; use apps/v1,"),
        ("apps/v1beta2", "Deployment", "1.34", "removed in Kubernetes 1.16; use apps/v1,"),
        ("policy/v1beta1", "PodSecurityPolicy", "1.25", "Pod Security admission"),
        (
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "1.22",
            "came with Kubernetes 1.23; use autoscaling/v2beta2,",
        ),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "1.26", "use autoscaling/v2,"),
        ("resource.k8s.io/v1beta1", "DeviceClass", "1.33", "switched off by default"),
        ("v1", "Deployment", "1.34", "no Deployment in v1; use apps/v1,"),
        ("app/v1", "Deployment", "1.34", "use apps/v1,"),
        ("batch/v2", "Job", "1.34", "use batch/v1,"),
        ("rbac.authorization.k8s.io", "Role", "1.34", "use rbac.authorization.k8s.io/v1,"),
        ("v1", "Configmap", "1.34", "did you mean 'ConfigMap'?"),
        ("v1", "ServiceMonitor", "1.34", "no ServiceMonitor in v1"),
    ],
)
def test_a_kind_that_is_not_served(api_version, kind, version, words):
    (said,) = about(api_version, kind, version)
    assert said.startswith("error")
    assert words in said


@pytest.mark.parametrize(
    ("api_version", "kind"),
    [
        ("serving.knative.dev/v1", "Service"),
        ("networking.k8s.io/v1alpha9", "MultiNetwork"),
        ("gateway.networking.k8s.io/v1", "Gateway"),
        ("autoscaling/v1", "HorizontalPodAutoscaler"),
    ],
)
def test_what_a_cluster_may_serve_is_left_alone(api_version, kind):
    assert about(api_version, kind) == []


def test_the_cluster_can_declare_a_version():
    for declared in ("policy/v1beta1", "policy/v1beta1/PodSecurityPolicy"):
        assert about("policy/v1beta1", "PodSecurityPolicy", cluster={"api_versions": (declared,)}) == []
    assert about("apps/v1", "Job", cluster={"api_versions": ("apps/v1",)})


def test_deprecation_starts_when_it_was_announced():
    assert about("batch/v1beta1", "CronJob", "1.20") == []
    (said,) = about("batch/v1beta1", "CronJob", "1.21")
    assert said.startswith(
        "warning: batch/v1beta1 CronJob is deprecated, and is removed in 1.25; use batch/v1,"
    )


@pytest.mark.parametrize("minor", [24, 29])
def test_we_warn_of_the_beta_versions_that_the_server_warns_of(minor):
    version = f"1.{minor}"
    for resource in served(minor):
        if "beta" in resource.version:
            warned = (
                judge(version)
                .client.request("GET", f"/apis/{resource.api_version}/{resource.plural}")
                .warnings
            )
            assert bool(about(resource.api_version, resource.kind, version)) == bool(warned), resource


def test_a_version_that_the_crd_does_not_serve():
    definition, other = crd("{type: string}"), widget("a", apiVersion="example.com/v2")
    assert refusals(stream(definition, other)) == ["api/not-served"]
    shipped = {("example.com", "Widget"): manifests(stream(definition))[0]}
    assert about("example.com/v2", "Widget", repository_crds=shipped)[0].startswith("warning")
    assert about("example.com/v1", "Widget", repository_crds=shipped) == []


def test_a_version_that_the_crd_deprecates():
    text = stream(
        crd("{type: string}", version={"deprecated": True, "deprecationWarning": "use v2"}), widget("a")
    )
    (finding,) = findings(text, VERSION_RULES)
    assert (finding.rule, finding.hint) == ("api/deprecated", "use v2")
    assert "use v2" in verdict(text).warnings[0]
