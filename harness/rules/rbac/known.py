"""Lists the API groups and resources that roles may name although discovery does not list them."""

# Checked by an authorizer or an admission plugin only.
VIRTUAL_RESOURCES = {
    "": ("users", "groups"),
    "authentication.k8s.io": ("userextras", "uids", "users", "groups", "serviceaccounts", "nodes"),
    "certificates.k8s.io": ("signers",),
}

# The kubelet asks for the first of these; OpenShift and admission plugins for the rest.
VIRTUAL_SUBRESOURCES = {
    "nodes": ("metrics", "stats", "log", "spec", "pods", "healthz", "configz", "checkpoint"),
    "endpoints": ("restricted",),
    "resourceclaims": ("binding", "driver"),
}

# Served in `extensions` until before the oldest version that we know.
ONCE_IN_EXTENSIONS = (
    "daemonsets",
    "deployments",
    "horizontalpodautoscalers",
    "jobs",
    "networkpolicies",
    "podsecuritypolicies",
    "replicasets",
    "replicationcontrollers",
    "thirdpartyresources",
)

SPECIAL_VERBS = ("approve", "attest", "bind", "escalate", "impersonate", "proxy", "sign", "use")

# Words that people write for a verb, with the verbs that they mean.
MISTAKEN_VERBS = {
    "read": "get, list and watch",
    "view": "get, list and watch",
    "write": "create, update and patch",
    "edit": "update and patch",
    "post": "create",
    "put": "update",
    "remove": "delete",
    "all": "*",
}

# Several projects define kinds in these, so one project's CRDs don't tell what else the group holds.
SHARED_GROUPS = ("argoproj.io", "monitoring.coreos.com", "scheduling.x-k8s.io", "networking.x-k8s.io")

THIRD_PARTY_GROUPS = frozenset(
    (
        *SHARED_GROUPS,
        "acme.cert-manager.io",
        "app.k8s.io",
        "appgroup.diktyo.x-k8s.io",
        "appmesh.k8s.aws",
        "apps.kruise.io",
        "apps.openshift.io",
        "autoscaling.k8s.io",
        "autoscaling.x-k8s.io",
        "cert-manager.io",
        "certmanager.k8s.io",
        "cilium.io",
        "cluster.k8s.io",
        "cluster.x-k8s.io",
        "config.openshift.io",
        "crd.projectcalico.org",
        "custom.metrics.k8s.io",
        "elbv2.k8s.aws",
        "external-secrets.io",
        "external.metrics.k8s.io",
        "externaldns.k8s.io",
        "gateway.networking.k8s.io",
        "gateway.networking.x-k8s.io",
        "getambassador.io",
        "groupsnapshot.storage.k8s.io",
        "jobset.x-k8s.io",
        "k8s.cni.cncf.io",
        "karpenter.sh",
        "keda.k8s.io",
        "keda.sh",
        "kueue.x-k8s.io",
        "kyverno.io",
        "metrics.k8s.io",
        "monitoring.grafana.com",
        "multicluster.k8s.io",
        "multicluster.x-k8s.io",
        "networking.istio.io",
        "networktopology.diktyo.x-k8s.io",
        "nfd.k8s-sigs.io",
        "policy.networking.k8s.io",
        "projectcalico.org",
        "projectcontour.io",
        "route.openshift.io",
        "scheduling.sigs.k8s.io",
        "scheduling.volcano.sh",
        "secrets-store.csi.x-k8s.io",
        "security.istio.io",
        "security.openshift.io",
        "serving.knative.dev",
        "snapshot.storage.k8s.io",
        "split.smi-spec.io",
        "tekton.dev",
        "topology.node.k8s.io",
        "traefik.containo.us",
        "traefik.io",
        "velero.io",
    )
)
