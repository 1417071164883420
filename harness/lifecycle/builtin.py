"""Lists the objects that Kubernetes itself creates on every cluster."""

_RBAC = "rbac.authorization.k8s.io"

GROUPS = {
    **dict.fromkeys(("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"), _RBAC),
    "PriorityClass": "scheduling.k8s.io",
    "RuntimeClass": "node.k8s.io",
    "StorageClass": "storage.k8s.io",
}
"""This gives the API group of each kind that is looked up by name, unless it is the core group."""

SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}

_BOUND_ROLES = {
    "cluster-admin",
    *(
        f"system:{name}"
        for name in (
            *("basic-user", "discovery", "kube-controller-manager", "kube-dns", "kube-scheduler", "node"),
            *("monitoring", "node-proxier", "public-info-viewer", "volume-scheduler"),
        )
    ),
}
_UNBOUND_ROLES = {
    *("admin", "edit", "view"),
    *(
        f"system:{name}"
        for name in (
            *("aggregate-to-admin", "aggregate-to-edit", "aggregate-to-view", "auth-delegator", "heapster"),
            *("kube-aggregator", "kubelet-api-admin", "node-bootstrapper", "node-problem-detector"),
            "persistent-volume-provisioner",
        )
    ),
}
_LEADER_LOCKS = {"system::leader-locking-kube-controller-manager", "system::leader-locking-kube-scheduler"}

EVERY_NAMESPACE = "*"
NAMES: dict[tuple[str, str], set[str]] = {
    ("Namespace", ""): {"default", "kube-node-lease", "kube-public", "kube-system"},
    ("PriorityClass", ""): set(SYSTEM_PRIORITIES),
    ("ClusterRole", ""): _BOUND_ROLES | _UNBOUND_ROLES,
    ("ClusterRoleBinding", ""): _BOUND_ROLES,
    ("ServiceAccount", EVERY_NAMESPACE): {"default"},
    ("ConfigMap", EVERY_NAMESPACE): {"kube-root-ca.crt"},
    ("Role", "kube-system"): {"extension-apiserver-authentication-reader", *_LEADER_LOCKS},
    ("RoleBinding", "kube-system"): {"system::extension-apiserver-authentication-reader", *_LEADER_LOCKS},
    ("Service", "default"): {"kubernetes"},
}
"""This gives the names of the built-in objects, by kind and namespace."""


def is_built_in(group: str, kind: str, namespace: str, name: str) -> bool:
    return group == GROUPS.get(kind, "") and any(
        name in NAMES.get((kind, place), ()) for place in (namespace, EVERY_NAMESPACE)
    )


def is_in_every_namespace(kind: str, name: str) -> bool:
    """Tell whether a controller keeps an object of this name in each namespace."""
    return name in NAMES.get((kind, EVERY_NAMESPACE), ())
