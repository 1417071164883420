"""Short ways to write a release of a few objects, and to ask what the rules make of it."""

import json

from harness.gocompat.yaml import load
from harness.model import format_path
from harness.rules.registry import builtin_checks
from tests.support import manifests, release
from tests.template.sources import source

RBAC = "rbac.authorization.k8s.io/v1"
API_VERSIONS = {
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet"), "apps/v1"),
    **dict.fromkeys(("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"), RBAC),
    **dict.fromkeys(("Ingress", "NetworkPolicy"), "networking.k8s.io/v1"),
    **dict.fromkeys(
        ("ServiceMonitor", "PodMonitor", "Prometheus", "PrometheusRule"), "monitoring.coreos.com/v1"
    ),
    **dict.fromkeys(("Certificate", "Issuer"), "cert-manager.io/v1"),
    "APIService": "apiregistration.k8s.io/v1",
    "CustomResourceDefinition": "apiextensions.k8s.io/v1",
    "Database": "example.com/v1",
    "ExternalSecret": "external-secrets.io/v1",
    "HorizontalPodAutoscaler": "autoscaling/v2",
    "HTTPRoute": "gateway.networking.k8s.io/v1",
    "Job": "batch/v1",
    "PodDisruptionBudget": "policy/v1",
    "ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
    "VerticalPodAutoscaler": "autoscaling.k8s.io/v1",
}
FAMILIES = ("ref/", "rbac/", "flag/")


def _map(text):
    return load(f"{{{text}}}")


def make(kind, name, fields="", meta=""):
    """`fields` and `meta` are the insides of YAML flow maps."""
    metadata = {"name": name, **_map(meta)}
    return {"apiVersion": API_VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata, **_map(fields)}


def workload(
    container="", pod="", *, name="web", kind="Deployment", labels=None, spec="", meta="", pod_meta=""
):
    chosen = _map(labels or f"app: {name}")
    containers = [{"name": "main", "image": "example.com/app:1", **_map(container)}]
    template = {
        "metadata": {"labels": chosen, **_map(pod_meta)},
        "spec": {"containers": containers, **_map(pod)},
    }
    body = {"selector": {"matchLabels": chosen}, "template": template, **_map(spec)}
    return {**make(kind, name, meta=meta), "spec": body}


def service(
    ports="{name: http, port: 80, targetPort: http}", selector="app: web", *, name="web", spec="", meta=""
):
    return make("Service", name, f"spec: {{ports: [{ports}], selector: {{{selector}}}, {spec}}}", meta)


def role(*rules, name="web", kind="Role", meta=""):
    return {**make(kind, name, meta=meta), "rules": list(map(_map, rules))}


def binding(to="web", account="web", *, role_kind="Role", namespace="default", name="web", meta=""):
    subject = f"{{kind: ServiceAccount, name: {account}, namespace: {namespace}}}"
    return make(
        "RoleBinding", name, f"roleRef: {{kind: {role_kind}, name: '{to}'}}, subjects: [{subject}]", meta
    )


def allowed(rule, account="web"):
    """An account with one rule."""
    return [
        make("ServiceAccount", account),
        role(rule, name=account),
        binding(account, account, name=account),
    ]


def _text(objects):
    return "\n---\n".join(json.dumps(item, ensure_ascii=False) for item in objects)


def found(*objects, values="", defaults="", declared=(), version="1.34", name="r", **fields):
    """What the three families report. A check that crashes fails the test."""
    chart = source("", defaults) if defaults else None
    cluster = {"objects": manifests(_text(declared))} if declared else {}
    subject = release(
        _text(objects), version, cluster=cluster, name=name, values=_map(values), source=chart, **fields
    )
    checks = (check for check in builtin_checks() if check.rules[0].id.startswith(FAMILIES))
    return [finding for check in checks for finding in check.run(subject)]


def verdicts(*objects, **options):
    return [f"{finding.severity.value} {finding.rule}" for finding in found(*objects, **options)]


def only(verdict, *objects, **options):
    """Checks that there is just that one finding, and returns `Kind/name path: message`."""
    findings = found(*objects, **options)
    assert [f"{finding.severity.value} {finding.rule}" for finding in findings] == [verdict]
    return f"{findings[0].object} {format_path(findings[0].path)}: {findings[0].message}"


PORT = "ports: [{name: http, containerPort: 8080}]"
WEB = workload(PORT)
OPERATED = make("Database", "db", "spec: {size: 1}")
