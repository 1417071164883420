"""Collects every field that names another object."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.kube.pods import Pod
from harness.model import FieldPath, Manifest, Release
from harness.model.paths import dig, dig_text, select
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.workloads import Workloads, account_of


class Reference(NamedTuple):
    source: Manifest
    path: FieldPath
    """The path leads to the name."""
    holder: Any
    """This map holds the name, beside a `key`, `items`, a `port` or `optional`."""
    kind: str
    name: str
    namespace: str
    namespace_path: FieldPath | None = None
    """This is None where the reference stays within the namespace of its source."""
    often_external: bool = False
    """Such a target is commonly made elsewhere, so its mere absence is not reported."""

    @property
    def optional(self) -> bool:
        return dig(self.holder, "optional") is True

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"


class _NameField(NamedTuple):
    path: tuple[str, ...]
    kind: str
    """This is the target's kind, or its default where a `kind` stands beside the name."""
    often_external: bool


def _fields(kind: str, *paths: str, often_external: bool = False) -> tuple[_NameField, ...]:
    return tuple(_NameField(tuple(path.split(".")), kind, often_external) for path in paths)


_CONTAINER_FIELDS = (
    *_fields("ConfigMap", "env.*.valueFrom.configMapKeyRef.name", "envFrom.*.configMapRef.name"),
    *_fields("Secret", "env.*.valueFrom.secretKeyRef.name", "envFrom.*.secretRef.name"),
)
_POD_FIELDS = (
    *_fields("ConfigMap", "volumes.*.configMap.name", "volumes.*.projected.sources.*.configMap.name"),
    *_fields("Secret", "volumes.*.secret.secretName", "volumes.*.projected.sources.*.secret.name"),
    *_fields("Secret", "imagePullSecrets.*.name", often_external=True),
    *_fields("PersistentVolumeClaim", "volumes.*.persistentVolumeClaim.claimName"),
)
_SCRAPE_SECRETS = (
    "basicAuth.username",
    "basicAuth.password",
    "bearerTokenSecret",
    "authorization.credentials",
    "tlsConfig.ca.secret",
    "tlsConfig.cert.secret",
    "tlsConfig.keySecret",
)
_ROUTE_FIELDS = _fields("Service", "spec.rules.*.backendRefs.*.name")
_BINDING_FIELDS = _fields("", "roleRef.name", "subjects.*.name")
_WEBHOOK_FIELDS = _fields("Service", "webhooks.*.clientConfig.service.name")
_FIELDS: dict[str, tuple[_NameField, ...]] = {
    "Ingress": (
        *_fields(
            "Service", "spec.rules.*.http.paths.*.backend.service.name", "spec.defaultBackend.service.name"
        ),
        *_fields("Service", "spec.rules.*.http.paths.*.backend.serviceName", "spec.backend.serviceName"),
        *_fields("Secret", "spec.tls.*.secretName", often_external=True),
    ),
    **dict.fromkeys(("HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute", "UDPRoute"), _ROUTE_FIELDS),
    "Route": _fields("Service", "spec.to.name", "spec.alternateBackends.*.name"),
    "MutatingWebhookConfiguration": _WEBHOOK_FIELDS,
    "ValidatingWebhookConfiguration": _WEBHOOK_FIELDS,
    "APIService": _fields("Service", "spec.service.name"),
    "CustomResourceDefinition": _fields("Service", "spec.conversion.webhook.clientConfig.service.name"),
    "StatefulSet": _fields("Service", "spec.serviceName"),
    "HorizontalPodAutoscaler": _fields("", "spec.scaleTargetRef.name"),
    "VerticalPodAutoscaler": _fields("", "spec.targetRef.name"),
    "ScaledObject": _fields("Deployment", "spec.scaleTargetRef.name"),
    "Rollout": (
        *_fields("Deployment", "spec.workloadRef.name"),
        *_fields("Service", "spec.strategy.canary.canaryService", "spec.strategy.canary.stableService"),
        *_fields(
            "Service", "spec.strategy.blueGreen.activeService", "spec.strategy.blueGreen.previewService"
        ),
    ),
    "ServiceMonitor": _fields("Secret", *(f"spec.endpoints.*.{field}.name" for field in _SCRAPE_SECRETS)),
    "PodMonitor": _fields(
        "Secret", *(f"spec.podMetricsEndpoints.*.{field}.name" for field in _SCRAPE_SECRETS)
    ),
    "Certificate": _fields("Issuer", "spec.issuerRef.name", often_external=True),
    "Issuer": _fields("Secret", "spec.ca.secretName"),
    "Alertmanager": _fields("ServiceAccount", "spec.serviceAccountName"),
    "Prometheus": (
        *_fields("ServiceAccount", "spec.serviceAccountName"),
        *_fields("Service", "spec.alerting.alertmanagers.*.name"),
        *_fields("Secret", "spec.additionalScrapeConfigs.name", "spec.additionalAlertManagerConfigs.name"),
    ),
    "RoleBinding": _BINDING_FIELDS,
    "ClusterRoleBinding": _BINDING_FIELDS,
}
# Their value is `namespace/name`.
_ANNOTATIONS = {
    "cert-manager.io/inject-ca-from": "Certificate",
    "certmanager.k8s.io/inject-ca-from": "Certificate",
    "cert-manager.io/inject-ca-from-secret": "Secret",
}
_NO_OBJECT = ("", "User", "Group")
_BUILT_IN_GROUPS = ("", "core", "cert-manager.io")


def references(release: Release) -> list[Reference]:
    found: list[Reference] = []
    for pod in release.derived(Workloads).pods:
        found += _of_pod(pod, release.namespace_of(pod.owner))
    for manifest in release.manifests:
        fields = _FIELDS.get(kind_of(manifest), ())
        found += _read(manifest, manifest.body, (), fields, release.namespace_of(manifest))
        found += _of_annotations(manifest)
    return found


def resolved(release: Release) -> list[tuple[Reference, Manifest]]:
    """Return the references whose target is rendered or declared, each with that target."""
    find = release.derived(Inventory).find
    pairs = ((ref, find(ref.kind, ref.namespace, ref.name)) for ref in release.derived(references))
    return [(reference, target) for reference, target in pairs if target]


def _of_pod(pod: Pod, namespace: str) -> Iterator[Reference]:
    at = (*pod.path, "spec")
    field = "serviceAccountName" if pod.spec.get("serviceAccountName") else "serviceAccount"
    if pod.spec.get(field):
        yield Reference(pod.owner, (*at, field), None, "ServiceAccount", account_of(pod), namespace)
    # A StatefulSet's claim template replaces the volume of its name.
    claims = [
        name for _, name in select(pod.owner.body, "spec", "volumeClaimTemplates", "*", "metadata", "name")
    ]
    replaced = [
        path for path, volume in select(pod.spec, "volumes", "*", at=at) if dig(volume, "name") in claims
    ]
    for reference in _read(pod.owner, pod.spec, at, _POD_FIELDS, namespace):
        if reference.path[: len(at) + 2] not in replaced:
            yield reference
    for container in pod.containers:
        yield from _read(pod.owner, container.body, container.path, _CONTAINER_FIELDS, namespace)


def _read(
    source: Manifest, body: Any, at: FieldPath, fields: tuple[_NameField, ...], home: str
) -> Iterator[Reference]:
    for field in fields:
        for path, holder in select(body, *field.path[:-1], at=at):
            name, kind = dig_text(holder, field.path[-1]), dig_text(holder, "kind") or field.kind
            if not name or kind in _NO_OBJECT or dig_text(holder, "group") not in _BUILT_IN_GROUPS:
                continue
            written = dig_text(holder, "namespace")
            namespace = "" if kind in ("ClusterRole", "ClusterIssuer") else written or home
            namespace_path = (*path, "namespace") if written else None
            name_path = (*path, field.path[-1])
            yield Reference(
                source, name_path, holder, kind, name, namespace, namespace_path, field.often_external
            )


def _of_annotations(manifest: Manifest) -> Iterator[Reference]:
    for annotation, kind in _ANNOTATIONS.items():
        namespace, _, name = dig_text(manifest.annotations, annotation).partition("/")
        if name:
            path = ("metadata", "annotations", annotation)
            yield Reference(manifest, path, None, kind, name, namespace, path)
