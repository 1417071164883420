"""Lists what exists without being rendered: built-in objects, and what well-known operators create."""

from harness.model import FieldPath

RBAC_GROUP = "rbac.authorization.k8s.io"

# Other projects reuse these kind names: a Knative Service, a cloud provider's Role.
HOME_GROUPS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim"), ("",)),
    **dict.fromkeys(("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"), (RBAC_GROUP,)),
    **dict.fromkeys(("Ingress", "NetworkPolicy"), ("networking.k8s.io", "extensions")),
    **dict.fromkeys(("Certificate", "Issuer", "ClusterIssuer"), ("cert-manager.io", "certmanager.k8s.io")),
    **dict.fromkeys(("ServiceMonitor", "PodMonitor"), ("monitoring.coreos.com", "azmonitoring.coreos.com")),
    "Route": ("route.openshift.io",),
}

IN_EVERY_NAMESPACE = {
    ("ServiceAccount", "default"),
    ("ConfigMap", "kube-root-ca.crt"),
    ("ConfigMap", "openshift-service-ca.crt"),
    ("ConfigMap", "istio-ca-root-cert"),
}

# The one namespace that holds the object on every cluster.
IN_ONE_NAMESPACE = {
    ("Service", "kubernetes"): "default",
    ("ConfigMap", "extension-apiserver-authentication"): "kube-system",
    ("Role", "extension-apiserver-authentication-reader"): "kube-system",
    ("Role", "system::leader-locking-kube-scheduler"): "kube-system",
    ("Role", "system::leader-locking-kube-controller-manager"): "kube-system",
}

# Distributions differ, so these are presumed to exist and prove nothing.
USUALLY_IN_KUBE_SYSTEM = {
    *(("Service", name) for name in ("kube-dns", "coredns", "metrics-server")),
    *(("ConfigMap", name) for name in ("coredns", "kube-proxy", "kubeadm-config", "kubelet-config")),
    *(
        ("ServiceAccount", name)
        for name in (
            "horizontal-pod-autoscaler",
            "generic-garbage-collector",
            "namespace-controller",
            "resourcequota-controller",
            "kube-controller-manager",
            "kube-scheduler",
            "kube-proxy",
            "coredns",
        )
    ),
}

CLUSTER_ROLES = frozenset(
    ("cluster-admin", "admin", "edit", "view", "cluster-reader", "cluster-monitoring-view")
)
PLATFORM_ROLE_PREFIXES = ("system:", "eks:", "gce:", "gke:", "psp:", "kubeadm:")
COMMON_SYSTEM_ROLES = (
    "system:auth-delegator",
    "system:kube-scheduler",
    "system:volume-scheduler",
    "system:kube-controller-manager",
    "system:kubelet-api-admin",
    "system:discovery",
    "system:monitoring",
)

_NAME = ("metadata", "name")
_ANNOTATIONS = ("metadata", "annotations")

# An object of this kind makes an operator create objects of that kind, named by that field.
CREATED_FROM_FIELD: dict[str, tuple[tuple[str, FieldPath], ...]] = {
    "Certificate": (("Secret", ("spec", "secretName")),),
    "ExternalSecret": (("Secret", ("spec", "target", "name")), ("Secret", _NAME)),
    "SealedSecret": (("Secret", ("spec", "template", "metadata", "name")), ("Secret", _NAME)),
    "SecretProviderClass": (("Secret", ("spec", "secretObjects", "*", "secretName")),),
    "SopsSecret": (("Secret", ("spec", "secretTemplates", "*", "name")),),
    "OnePasswordItem": (("Secret", _NAME),),
    "ObjectBucketClaim": (("Secret", _NAME), ("ConfigMap", _NAME)),
    "Bundle": (("Secret", _NAME), ("ConfigMap", _NAME)),
    "Service": (
        ("Secret", (*_ANNOTATIONS, "service.beta.openshift.io/serving-cert-secret-name")),
        ("Secret", (*_ANNOTATIONS, "service.alpha.openshift.io/serving-cert-secret-name")),
    ),
    **dict.fromkeys(
        ("VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret"),
        (("Secret", ("spec", "destination", "name")),),
    ),
}

# With one of these annotations on an Ingress or a Gateway, cert-manager creates its TLS Secrets.
CERTIFICATE_REQUESTS = frozenset(
    ("cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme")
)
TLS_SECRET_FIELDS = (
    ("spec", "tls", "*", "secretName"),
    ("spec", "listeners", "*", "tls", "certificateRefs", "*", "name"),
)
CERTIFICATE_KEYS = ("ca.crt", "tls.crt", "tls.key")

SERVICES_OF_OPERATORS = {
    "Prometheus": "prometheus-operated",
    "PrometheusAgent": "prometheus-agent-operated",
    "Alertmanager": "alertmanager-operated",
    "ThanosRuler": "thanos-ruler-operated",
}

# Any other custom resource may make an operator start pods, and Services for them, that we can't see.
PASSIVE_GROUPS = frozenset(
    (
        "apiextensions.k8s.io",
        "apiregistration.k8s.io",
        "autoscaling.k8s.io",
        "bitnami.com",
        "cert-manager.io",
        "certmanager.k8s.io",
        "cilium.io",
        "cloud.google.com",
        "external-secrets.io",
        "networking.gke.io",
        "networking.istio.io",
        "route.openshift.io",
        "secrets-store.csi.x-k8s.io",
        "security.istio.io",
        "security.openshift.io",
        "traefik.containo.us",
        "traefik.io",
    )
)
PASSIVE_KINDS = frozenset(
    (
        "AlertmanagerConfig",
        "AnalysisTemplate",
        "BackendTLSPolicy",
        "GRPCRoute",
        "HTTPRoute",
        "PodMonitor",
        "PodMonitoring",
        "Probe",
        "PrometheusRule",
        "ReferenceGrant",
        "ScaledObject",
        "ScrapeConfig",
        "ServiceMonitor",
        "TCPRoute",
        "TLSRoute",
        "TriggerAuthentication",
        "UDPRoute",
    )
)

# Controllers put these on pods; no template has them.
CONTROLLER_LABELS = frozenset(
    (
        "apps.kubernetes.io/pod-index",
        "batch.kubernetes.io/controller-uid",
        "batch.kubernetes.io/job-completion-index",
        "batch.kubernetes.io/job-name",
        "controller-revision-hash",
        "controller-uid",
        "job-name",
        "pod-template-generation",
        "pod-template-hash",
        "rollouts-pod-template-hash",
        "statefulset.kubernetes.io/pod-name",
    )
)
