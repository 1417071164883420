import pytest

from tests.rules.objects import WEB, allowed, make, service, workload
from tests.rules.runtime.support import expected, verdicts


def hook(events):
    return f"annotations: {{helm.sh/hook: '{events}'}}" if events else ""


def job(events, container="", pod="", name="migrate"):
    return workload(container, pod, name=name, kind="Job", meta=f"labels: {{task: db}}, {hook(events)}")


CALL = "args: ['http://web/setup']"


@pytest.mark.parametrize(
    ("subject", "severity"),
    [
        (job("pre-install,pre-upgrade", CALL), "warning"),
        (job("post-delete", "env: [{name: API_HOST, value: web.default.svc}]"), "warning"),
        (job("pre-upgrade", CALL), None),
        (job("post-install", CALL), None),
        (job("pre-install", "image: example.com/certgen, args: ['--host=web,web.default.svc']"), None),
        (job("pre-install", "args: ['http://other/setup']"), None),
    ],
)
def test_a_hook_that_calls_the_release(subject, severity):
    assert verdicts(subject, WEB, service()) == expected(severity, "runtime/hook-needs-service")


def test_a_hook_may_call_a_service_that_is_a_hook_with_its_pods():
    early, caller = hook("pre-install"), job("pre-install", CALL)
    assert verdicts(caller, workload(meta=early), service(meta=early)) == []
    assert verdicts(caller, WEB, service(meta=early)) == ["warning runtime/hook-needs-service"]


@pytest.mark.parametrize(
    "init",
    [
        "name: i, command: [kubectl, wait, --for=condition=complete, job/migrate]",
        "name: i, command: [kubectl, wait, jobs, -l, task=db]",
        "name: i, image: example.com/k8s-wait-for, args: [job, migrate]",
        "name: i, command: [sh, -c, 'until kubectl get job migrate | grep 1/1; do sleep 1; done']",
        "name: wait-for-migrations",
    ],
)
def test_a_pod_that_waits_for_a_post_install_job(init):
    waiting = workload(pod=f"initContainers: [{{{init}}}]")
    assert verdicts(waiting, job("post-install,post-upgrade")) == ["warning runtime/waits-for-hook"]
    assert verdicts(waiting, job("")) == verdicts(waiting, job("pre-install,post-install")) == []
    assert verdicts(waiting, make("ConfigMap", "migrate", meta=hook("post-install"))) == []


def test_a_pod_that_needs_what_a_post_install_hook_makes():
    needing = workload("envFrom: [{secretRef: {name: token}}]")
    late = make("Secret", "token", meta=hook("post-install"))
    maker = job("post-install", "args: [--secret=token]", "serviceAccountName: web")
    right = allowed("apiGroups: [''], resources: [secrets], verbs: [create]")
    assert verdicts(needing, late) == verdicts(needing, maker, *right) == ["warning runtime/waits-for-hook"]
    assert verdicts(needing, maker) == verdicts(needing, late, declared=[make("Secret", "token")]) == []
    assert verdicts(workload("envFrom: [{secretRef: {name: token, optional: true}}]"), late) == []


def webhook(fields="", resources="pods", operations="CREATE"):
    rule = (
        f"{{apiGroups: [''], apiVersions: ['*'], operations: ['{operations}'], resources: ['{resources}']}}"
    )
    client = "clientConfig: {service: {name: web, namespace: default}}"
    return make(
        "ValidatingWebhookConfiguration",
        "w",
        f"webhooks: [{{name: a.b.c, {client}, rules: [{rule}], {fields}}}]",
    )


def unless(selector, key, value):
    return webhook(f"{selector}: {{matchExpressions: [{{key: {key}, operator: NotIn, values: [{value}]}}]}}")


@pytest.mark.parametrize(
    ("subject", "severity"),
    [
        (webhook(), "warning"),
        (webhook(resources="*", operations="*"), "warning"),
        (unless("namespaceSelector", "kubernetes.io/metadata.name", "kube-system"), "warning"),
        (unless("objectSelector", "app", "other"), "warning"),
        (unless("namespaceSelector", "kubernetes.io/metadata.name", "default"), None),
        (unless("namespaceSelector", "name", "default"), None),
        (unless("objectSelector", "app", "web"), None),
        (webhook("namespaceSelector: {matchLabels: {inject: 'yes'}}"), None),
        (webhook("failurePolicy: Ignore"), None),
        (webhook("matchConditions: [{name: a, expression: 'false'}]"), None),
        (webhook(resources="pods/exec"), None),
        (webhook(operations="UPDATE"), None),
    ],
)
def test_a_webhook_that_covers_its_own_pods(subject, severity):
    assert verdicts(subject, WEB, service()) == expected(severity, "runtime/webhook-blocks-itself")
