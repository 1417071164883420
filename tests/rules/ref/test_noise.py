"""What hooks and controllers make is not missing, the harmless is not reported, and a cause stands once."""

import pytest

from tests.rules.objects import PORT, WEB, allowed, found, make, service, verdicts, workload
from tests.rules.ref.test_selectors import selecting


def maker(resource, verb="create", group="", kind="Job", hook="pre-install"):
    meta = f"annotations: {{helm.sh/hook: {hook}}}" if kind == "Job" else ""
    rule = f"apiGroups: ['{group}'], resources: [{resource}], verbs: ['{verb}']"
    objects = [
        *allowed(rule, "maker"),
        workload(pod="serviceAccountName: maker", name="maker", kind=kind, meta=meta),
    ]
    for each in objects if meta else ():
        each["metadata"]["annotations"] = {"helm.sh/hook": hook}
    return objects


def mounts(secret, **options):
    return workload(pod=f"volumes: [{{name: v, secret: {{secretName: {secret}}}}}]", **options)


@pytest.mark.parametrize(
    ("resource", "group", "user", "rule"),
    [
        ("secrets", "", mounts("tls"), "ref/secret"),
        ("configmaps", "", workload("envFrom: [{configMapRef: {name: found}}]"), "ref/config-map"),
        ("serviceaccounts", "", workload(pod="serviceAccountName: runner"), "ref/service-account"),
        ("services", "", make("APIService", "a", "spec: {service: {name: api}}"), "ref/service"),
        (
            "deployments",
            "apps",
            make("HorizontalPodAutoscaler", "a", "spec: {scaleTargetRef: {kind: Deployment, name: proxy}}"),
            "ref/scale-target",
        ),
    ],
)
@pytest.mark.parametrize("kind", ["Job", "Deployment"])
def test_what_a_pod_of_the_release_may_create_is_not_missing(resource, group, user, rule, kind):
    assert verdicts(user, *maker(resource, group=group, kind=kind)) == []
    assert verdicts(user, *maker(resource, "get", group, kind)) == [f"warning {rule}"]
    assert verdicts(user, *maker("events", kind=kind)) == [f"warning {rule}"]


def test_the_maker_must_run_in_time_and_have_the_right_there():
    missing = ["warning ref/secret"]
    assert verdicts(mounts("tls"), *maker("secrets", hook="pre-delete")) == missing
    assert verdicts(mounts("tls", meta="namespace: other"), *maker("secrets")) == missing
    itself = workload(pod="serviceAccountName: web, volumes: [{name: v, secret: {secretName: tls}}]")
    assert verdicts(itself, *allowed("apiGroups: [''], resources: [secrets], verbs: [create]")) == missing


def test_only_a_job_may_know_a_name_that_holds_the_releases():
    assert verdicts(mounts("r-tls"), *maker("secrets")) == []
    assert verdicts(mounts("r-tls"), *maker("secrets", kind="Deployment")) == ["warning ref/secret"]


def test_a_maker_does_not_excuse_a_misspelt_name():
    assert verdicts(mounts("lgoin"), make("Secret", "login"), *maker("secrets")) == ["error ref/secret"]


def test_a_job_may_add_a_key():
    def reads(key):
        return workload(f"env: [{{name: A, valueFrom: {{secretKeyRef: {{name: login, key: {key}}}}}}}]")

    login = make("Secret", "login", "stringData: {username: a}")
    assert verdicts(reads("token"), login, *maker("secrets", "patch")) == []
    assert verdicts(reads("usernme"), login, *maker("secrets", "patch")) == ["warning ref/key"]
    assert verdicts(reads("token"), login, *maker("secrets", "get")) == ["error ref/key"]


@pytest.mark.parametrize("kind", ["Service", "PodDisruptionBudget", "NetworkPolicy", "PodMonitor"])
@pytest.mark.parametrize(("resource", "group"), [("pods", ""), ("statefulsets", "apps")])
def test_a_controller_may_create_the_pods_that_a_selector_is_for(kind, resource, group):
    workers = selecting(kind, "role: worker", name="workers")
    controller = maker(resource, "*", group, "Deployment")
    assert verdicts(workers, *controller) == []
    assert verdicts(workers, *maker(resource, "list", group, "Deployment")) == ["warning ref/selector"]
    assert verdicts(selecting(kind, "app: makre", name="api"), *controller) == ["warning ref/selector"]


def test_a_controller_may_create_the_service_that_a_monitor_is_for():
    monitor = selecting("ServiceMonitor", "role: worker", name="workers")
    own = service(meta="labels: {app: web}")
    assert verdicts(WEB, own, monitor, *maker("services", kind="Deployment")) == []
    assert verdicts(WEB, own, monitor, *maker("pods", kind="Deployment")) == ["warning ref/selector"]


@pytest.mark.parametrize("kind", ["PodDisruptionBudget", "NetworkPolicy"])
def test_the_budget_or_policy_of_a_component_that_is_off_does_no_harm(kind):
    spare = selecting(kind, "app: cache", name="cache")
    assert verdicts(WEB, selecting(kind, "app: web"), spare) == []
    assert verdicts(WEB, selecting(kind, "app: web", name="deny-all"), spare) == ["warning ref/selector"]


def test_a_spare_port_of_a_headless_service_matters_only_to_a_monitor():
    ports = "{name: http, port: 80, targetPort: http}, {name: tls, port: 81, targetPort: tls}"
    peers = service(ports, spec="clusterIP: None", meta="labels: {app: web}")
    assert verdicts(WEB, peers) == []
    monitor = selecting("ServiceMonitor", "app: web", "endpoints: [{port: tls}]")
    assert verdicts(WEB, peers, monitor) == ["warning ref/target-port"]


def test_a_policy_may_admit_the_services_port_beside_the_containers():
    pods = workload("ports: [{name: http, containerPort: 8080}, {name: admin, containerPort: 9990}]")
    policy = selecting("NetworkPolicy", "app: web", "ingress: [{ports: [{port: 8080}, {port: 80}]}]")
    assert verdicts(pods, service(), policy) == []


@pytest.mark.parametrize(
    ("objects", "other"),
    [
        ([mounts("tls"), mounts("tls", name="api")], "Deployment/api"),
        ([WEB, *(selecting("Service", "app: db", name=name) for name in ("db", "sql"))], "Service/sql"),
        ([workload(PORT), workload(name="api", labels="app: web")], "Deployment/api"),
    ],
)
def test_one_cause_gives_one_warning(objects, other):
    assert [finding.details for finding in found(*objects)] == [f"The same goes for {other}."]


def test_each_cause_and_each_error_stays():
    assert verdicts(mounts("a"), mounts("b", name="api")) == ["warning ref/secret"] * 2
    both = mounts("lgoin"), mounts("lgoin", name="api")
    assert verdicts(*both, make("Secret", "login")) == ["error ref/secret"] * 2
