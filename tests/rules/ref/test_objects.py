import pytest

from tests.rules.objects import (
    OPERATED,
    WEB,
    allowed,
    binding,
    found,
    make,
    only,
    service,
    verdicts,
    workload,
)


def mounts(target, more="", **options):
    return workload(pod=f"volumes: [{{name: v, configMap: {{name: {target}, {more}}}}}]", **options)


def uses_secret(name, more="", **options):
    return workload(f"envFrom: [{{secretRef: {{name: {name}, {more}}}}}]", **options)


def ingress(name="web", port="name: http", meta="", spec=""):
    return make(
        "Ingress",
        "web",
        f"spec: {{defaultBackend: {{service: {{name: {name}, port: {{{port}}}}}}}, {spec}}}",
        meta,
    )


def scaler(kind, name, scaler_kind="HorizontalPodAutoscaler", field="scaleTargetRef", spec=""):
    return make(scaler_kind, "web", f"spec: {{{field}: {{kind: {kind}, name: {name}}}, {spec}}}")


def webhook(client, meta=""):
    return make(
        "ValidatingWebhookConfiguration",
        "w",
        f"webhooks: [{{clientConfig: {{service: {{{client}}}}}}}]",
        meta,
    )


def route(backend):
    return make("HTTPRoute", "web", f"spec: {{rules: [{{backendRefs: [{{{backend}}}]}}]}}")


@pytest.mark.parametrize(
    ("rule", "user", "kind"),
    [
        ("ref/config-map", mounts("settings"), "ConfigMap"),
        ("ref/secret", uses_secret("settings"), "Secret"),
        ("ref/service-account", workload(pod="serviceAccountName: settings"), "ServiceAccount"),
        (
            "ref/volume-claim",
            workload(pod="volumes: [{persistentVolumeClaim: {claimName: settings}}]"),
            "PersistentVolumeClaim",
        ),
        ("ref/service", ingress("settings"), "Service"),
        ("ref/service", route("name: settings, port: 80"), "Service"),
        ("ref/service", webhook("name: settings, namespace: default"), "Service"),
        (
            "ref/service",
            make("APIService", "a", "spec: {service: {name: settings, namespace: default}}"),
            "Service",
        ),
        (
            "ref/service",
            make("Prometheus", "p", "spec: {alerting: {alertmanagers: [{name: settings}]}}"),
            "Service",
        ),
        ("ref/scale-target", scaler("Deployment", "settings"), "Deployment"),
        (
            "ref/scale-target",
            scaler("Deployment", "settings", "VerticalPodAutoscaler", "targetRef"),
            "Deployment",
        ),
        (
            "ref/certificate",
            make("ConfigMap", "c", meta="annotations: {cert-manager.io/inject-ca-from: default/settings}"),
            "Certificate",
        ),
    ],
)
def test_an_absent_target_is_an_error_only_with_proof(rule, user, kind):
    assert verdicts(user, make(kind, "settings")) == []
    assert verdicts(user, declared=[make(kind, "settings")]) == []
    assert verdicts(user, values="existing: settings") == []
    assert "unless something else creates it" in only(f"warning {rule}", user)
    assert "the release names it 'r-settings'" in only(f"error {rule}", user, make(kind, "r-settings"))
    assert "the release names it 'setings'" in only(f"error {rule}", user, make(kind, "setings"))
    assert verdicts(
        user, make(kind, "settings", meta="namespace: other"), namespace="default", values="ns: other"
    ) == ["error ref/namespace"]


def test_a_similar_object_that_is_in_use_proves_nothing():
    objects = mounts("settings"), mounts("r-settings", name="api"), make("ConfigMap", "r-settings")
    assert "did you mean 'r-settings'" in only("warning ref/config-map", *objects)
    assert verdicts(mounts("db-1"), make("ConfigMap", "db-2")) == ["warning ref/config-map"]


def test_the_target_has_another_kind():
    assert "the release has Secret/settings" in only(
        "error ref/config-map", mounts("settings"), make("Secret", "settings")
    )
    report = only("error ref/scale-target", scaler("Deployment", "web"), workload(kind="StatefulSet"))
    assert report.startswith("HorizontalPodAutoscaler/web spec.scaleTargetRef.kind: ")


def test_an_account_that_ignores_its_name_in_the_values():
    objects = workload(pod="serviceAccountName: custom"), make("ServiceAccount", "web")
    defaults = "serviceAccount: {create: true}"
    report = only(
        "error ref/service-account", *objects, values="serviceAccount: {name: custom}", defaults=defaults
    )
    assert report.startswith("ServiceAccount/web metadata.name: ")
    assert verdicts(*objects, values="serviceAccount: {name: custom, create: false}", defaults=defaults) == []


@pytest.mark.parametrize(
    ("objects", "options"),
    [
        pytest.param([mounts("absent", "optional: true"), make("ConfigMap", "r-absent")], {}, id="optional"),
        pytest.param([mounts("kube-root-ca.crt")], {}, id="built-in ConfigMap"),
        pytest.param([workload(pod="serviceAccountName: default")], {}, id="built-in account"),
        pytest.param([ingress("kubernetes")], {}, id="built-in Service"),
        pytest.param(
            [uses_secret("r-login")],
            {"values": "secret: '{{ .Release.Name }}-login'"},
            id="passed as a template",
        ),
        pytest.param([mounts("mine")], {"defaults": "existingConfigMap: mine"}, id="existing by default"),
        pytest.param(
            [binding("view", "mine", role_kind="ClusterRole")],
            {"defaults": "account: {create: false, name: mine}"},
            id="not to be created",
        ),
        pytest.param([uses_secret("mine")], {"defaults": "tls: {secretName: mine}"}, id="a Secret to bring"),
        pytest.param(
            [workload(pod="imagePullSecrets: [{name: pull}]"), make("Secret", "r-pull")], {}, id="pull secret"
        ),
        pytest.param(
            [uses_secret("tls"), make("Certificate", "c", "spec: {secretName: tls}")], {}, id="Certificate"
        ),
        pytest.param([uses_secret("login"), make("ExternalSecret", "login")], {}, id="ExternalSecret"),
        pytest.param([uses_secret("db-login"), OPERATED], {}, id="an operator's Secret"),
        pytest.param([scaler("StatefulSet", "postgres-db"), OPERATED], {}, id="an operator's workload"),
        pytest.param(
            [ingress("prometheus-operated"), make("Prometheus", "p")], {}, id="an operator's Service"
        ),
        pytest.param(
            [
                ingress(
                    "redirect",
                    "name: use-annotation",
                    "annotations: {alb.ingress.kubernetes.io/actions.redirect: x}",
                )
            ],
            {},
            id="load balancer action",
        ),
        pytest.param(
            [route("name: bucket, group: example.com, kind: Backend")], {}, id="backend of another kind"
        ),
        pytest.param(
            [
                uses_secret("tls"),
                make(
                    "Ingress",
                    "i",
                    "spec: {tls: [{secretName: tls}]}",
                    "annotations: {cert-manager.io/cluster-issuer: x}",
                ),
            ],
            {},
            id="issued for an Ingress",
        ),
        pytest.param(
            [
                workload(pod="volumes: [{persistentVolumeClaim: {claimName: data-db-0}}]"),
                workload(
                    name="db", kind="StatefulSet", spec="volumeClaimTemplates: [{metadata: {name: data}}]"
                ),
            ],
            {},
            id="claim template",
        ),
        pytest.param(
            [
                workload(
                    pod="volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
                    kind="StatefulSet",
                    spec="volumeClaimTemplates: [{metadata: {name: data}}]",
                )
            ],
            {},
            id="volume that a claim template replaces",
        ),
    ],
)
def test_exemptions(objects, options):
    assert verdicts(*objects, **options) == []


def test_a_job_creates_the_secret_only_if_it_may():
    job = workload(
        "args: [--secret-name=tls]",
        "serviceAccountName: init",
        name="init",
        kind="Job",
        meta="annotations: {helm.sh/hook: post-install}",
    )
    rule = "apiGroups: [''], resources: [secrets], verbs: [%s]"
    assert verdicts(uses_secret("tls"), job, *allowed(rule % "create", "init")) == []
    assert verdicts(uses_secret("tls"), job, *allowed(rule % "get", "init")) == ["warning ref/secret"]


def test_an_operator_excuses_only_names_made_from_its_resource():
    assert verdicts(scaler("Deployment", "r"), make("Database", "r-db")) == ["warning ref/scale-target"]


def test_the_object_that_missed_a_namespace_override_is_blamed():
    objects = mounts("settings", meta="namespace: other"), make("ConfigMap", "settings")
    report = only("error ref/namespace", *objects, values="namespaceOverride: other")
    assert report.startswith(
        "ConfigMap/settings metadata.namespace: Deployment/web looks in namespace 'other'"
    )


def test_a_chart_may_be_meant_for_the_namespace_that_it_fixes():
    objects = mounts("settings", meta="namespace: kube-system"), make("ConfigMap", "settings")
    (doubt,) = found(*objects)
    assert (doubt.severity.value, doubt.hint[-23:]) == ("warning", "--namespace kube-system")
    assert verdicts(*objects, namespace="kube-system") == []
    assert verdicts(*objects, namespace="shop") == ["error ref/namespace"]
    assert verdicts(*objects, name=None, namespace="shop") == ["warning ref/namespace"]


def test_an_object_that_stays_behind():
    moved = workload(meta="namespace: other")
    assert "but the workloads are in 'other'" in only(
        "warning ref/stray-namespace", moved, make("ConfigMap", "dashboards")
    )
    assert (
        verdicts(moved, make("ConfigMap", "dashboards", meta="namespace: default"), make("ClusterRole", "c"))
        == []
    )


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (ingress(port="name: http"), ingress(port="name: web")),
        (ingress(port="number: 80"), ingress(port="number: 8080")),
        (route("name: web, port: 80"), route("name: web, port: 8080")),
        (webhook("name: web, namespace: default, port: 80"), webhook("name: web, namespace: default")),
    ],
)
def test_backend_ports(right, wrong):
    assert verdicts(WEB, service(), right) == []
    assert only("error ref/service-port", WEB, service(), wrong).endswith("it has http (80)")
    assert verdicts(wrong, service(spec="type: ExternalName")) == []


def test_the_governing_service():
    def database(name):
        return workload(
            "ports: [{name: http, containerPort: 80}]", kind="StatefulSet", spec=f"serviceName: {name}"
        )

    headless = service(name="web-headless", spec="clusterIP: None")
    assert "Service/web-headless selects them" in only(
        "warning ref/governing-service", database("peers"), service(), headless
    )
    assert verdicts(database("web-headless"), headless) == []
    assert verdicts(database("peers"), headless, values="serviceName: peers") == []
    assert verdicts(database("peers")) == []


def test_container_names():
    def policy(name):
        spec = f"resourcePolicy: {{containerPolicies: [{{containerName: '{name}'}}]}}"
        return scaler("Deployment", "web", "VerticalPodAutoscaler", "targetRef", spec)

    assert only("warning ref/container", WEB, policy("app")).endswith("has no container 'app'; it has main")
    assert verdicts(WEB, policy("main")) == verdicts(WEB, policy("*")) == []


def hook(events, more=""):
    return f"annotations: {{helm.sh/hook: '{events}', {more}}}"


def test_duplicates():
    one = make("ConfigMap", "a")
    assert "two of that name" in only(
        "error ref/duplicate", one, make("ConfigMap", "a", meta="namespace: default")
    )
    assert verdicts(make("ClusterRole", "a", meta="namespace: x"), make("ClusterRole", "a")) == [
        "error ref/duplicate"
    ]
    assert verdicts(one, make("ConfigMap", "a", meta="namespace: other"), make("Secret", "a")) == []
    early = make("ConfigMap", "a", meta=hook("pre-install"))
    assert verdicts(one, early, early) == []
    assert verdicts(early, {**early, "data": {"a": "b"}}) == ["warning ref/duplicate"]


def test_hook_order():
    job = workload("envFrom: [{configMapRef: {name: script}}]", kind="Job", meta=hook("pre-install"))
    assert "Helm creates later" in only("error ref/hook-order", job, make("ConfigMap", "script"))
    late = make("ConfigMap", "script", meta=hook("pre-install", "helm.sh/hook-weight: '5'"))
    assert "then weight" in only("error ref/hook-order", job, late)
    deleted = make(
        "ConfigMap", "script", meta=hook("pre-install", "helm.sh/hook-delete-policy: hook-succeeded")
    )
    assert "Helm deletes" in only("error ref/hook-order", mounts("script"), deleted)
    assert verdicts(job, deleted) == []
    assert verdicts(job, make("ConfigMap", "script"), declared=[make("ConfigMap", "script")]) == []
    assert (
        verdicts(mounts("script", kind="Job", meta=hook("post-install")), make("ConfigMap", "script")) == []
    )
