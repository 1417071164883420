"""Knows which versions of the control plane can be installed, and the command lines that they need."""

import json
import sys
from pathlib import Path

from harness.model import HarnessError
from harness.system.programs import CHANNEL, install

BUILT_MINORS = (17, 18, 20, 21, 22, 23, 24, 25, 29, 30, 31, 32, 33, 34)
OLDEST_FOR_REHEARSAL = 20

KEY_FILE = "service-accounts.key"
TOKEN_FILE = "tokens.csv"
CERTIFICATE_FILE = "apiserver.crt"
KUBECONFIG_FILE = "kubeconfig"
EGRESS_FILE = "egress.json"
# Sockets in the private folder: etcd asks for no password, so it gets no port. It insists on the `:0`.
ETCD_SOCKET = "etcd:0"
_ETCD = f"unix://{ETCD_SOCKET}"
_ETCD_PEER = "unix://etcd-peer:0"

# Admission that depends on what else a cluster holds, or that would call out. With the minor it came in.
_STATEFUL_ADMISSION = {
    "NamespaceLifecycle": 0,
    "LimitRanger": 0,
    "ServiceAccount": 0,
    "Priority": 0,
    "DefaultTolerationSeconds": 0,
    "DefaultStorageClass": 0,
    "StorageObjectInUseProtection": 0,
    "PersistentVolumeClaimResize": 0,
    "RuntimeClass": 0,
    "MutatingAdmissionWebhook": 0,
    "ValidatingAdmissionWebhook": 0,
    "ResourceQuota": 0,
    "DefaultIngressClass": 18,
    "PodSecurity": 22,
    "ValidatingAdmissionPolicy": 26,
}
# A rehearsal has default admission, but for webhooks, which no pod would answer, and the check of a larger
# claim against its StorageClass, which only the user's cluster has.
_UNREHEARSED_ADMISSION = (
    "MutatingAdmissionWebhook",
    "ValidatingAdmissionWebhook",
    "PersistentVolumeClaimResize",
)
# Those that make, complete or delete what Helm meets. None of them connects to anything but the API server.
_CONTROLLERS = (
    "clusterrole-aggregation",
    "daemonset",
    "deployment",
    "garbagecollector",
    "job",
    "namespace",
    "pv-protection",
    "pvc-protection",
    "replicaset",
    "replicationcontroller",
    "resourcequota",
    "root-ca-cert-publisher",
    "serviceaccount",
    "serviceaccount-token",
    "statefulset",
)


def require_build(minor: int, *, rehearsing: bool = False) -> None:
    """Raise an error that names the nearest version, unless this one can be run."""
    flag = "--rehearse" if rehearsing else "--server"
    if sys.platform == "win32":
        raise HarnessError(f"{flag} needs kube-apiserver, which is not built for Windows")
    if rehearsing and minor < OLDEST_FOR_REHEARSAL:
        raise HarnessError(
            f"{flag} needs Kubernetes 1.{OLDEST_FOR_REHEARSAL} or later (choose it with --kube-version)"
        )
    if minor not in BUILT_MINORS:
        distance = min(abs(built - minor) for built in BUILT_MINORS)
        nearest = " or ".join(f"1.{built}" for built in BUILT_MINORS if abs(built - minor) == distance)
        raise HarnessError(
            f"{flag}: {CHANNEL} has no kube-apiserver 1.{minor}; the nearest is {nearest} "
            "(choose it with --kube-version)"
        )


def installed_programs(minor: int, offline: bool) -> tuple[Path, Path]:
    """Return the paths of etcd and kube-apiserver, installed if need be."""
    apiserver = install("kubernetes-server", f"1.{minor}", "kube-apiserver", offline=offline)
    return install("etcd", None, "etcd", offline=offline), apiserver


def egress_config() -> str:
    """Return settings that send all the server's own connections to a proxy which doesn't exist.

    That covers webhooks, CRD conversion, APIServices and kubelets, whatever address an object gives them.
    """
    nowhere = {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": "no-egress"}}}
    return json.dumps(
        {
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": [
                {"name": name, "connection": nowhere} for name in ("cluster", "controlplane")
            ],
        }
    )


def etcd_command(program: Path) -> list[str]:
    return [
        str(program),
        "--data-dir=data",
        f"--listen-client-urls={_ETCD}",
        f"--advertise-client-urls={_ETCD}",
        f"--listen-peer-urls={_ETCD_PEER}",
        f"--initial-advertise-peer-urls={_ETCD_PEER}",
        f"--initial-cluster=default={_ETCD_PEER}",
        "--unsafe-no-fsync",
        "--heartbeat-interval=20",
        "--election-timeout=100",
    ]


def apiserver_command(program: Path, minor: int, port: int, rehearsing: bool) -> list[str]:
    stateful = [plugin for plugin, since in _STATEFUL_ADMISSION.items() if minor >= since]
    disabled = _UNREHEARSED_ADMISSION if rehearsing else stateful
    # Both families, from ranges as wide as the server allows, so that dual-stack Services are accepted.
    service_ranges = "10.96.0.0/12,fd00:10:96::/112" if minor >= 21 else "10.96.0.0/12"
    return [
        str(program),
        f"--etcd-servers={_ETCD}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--cert-dir=.",
        "--anonymous-auth=false",
        f"--token-auth-file={TOKEN_FILE}",
        f"--service-account-key-file={KEY_FILE}",
        f"--service-account-signing-key-file={KEY_FILE}",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-cluster-ip-range={service_ranges}",
        f"--disable-admission-plugins={','.join(disabled)}",
        "--endpoint-reconciler-type=none",
        f"--authorization-mode={'RBAC' if rehearsing else 'AlwaysAllow'}",  # RBAC makes the built-in roles.
        "--allow-privileged=true",
        "--profiling=false",
        "--watch-cache=false",
        *(["--insecure-port=0"] if minor < 20 else []),
        *([f"--egress-selector-config-file={EGRESS_FILE}"] if minor >= OLDEST_FOR_REHEARSAL else []),
        *(["--feature-gates=ServerSideFieldValidation=true"] if minor in (23, 24) and not rehearsing else []),
    ]


def controllers_command(apiserver: Path, minor: int) -> list[str]:
    return [
        str(apiserver.with_name("kube-controller-manager")),
        f"--kubeconfig={KUBECONFIG_FILE}",
        f"--controllers={','.join(_CONTROLLERS)}",
        f"--service-account-private-key-file={KEY_FILE}",
        f"--root-ca-file={CERTIFICATE_FILE}",
        "--leader-elect=false",
        "--secure-port=0",
        "--kube-api-qps=200",
        "--kube-api-burst=400",
        *(["--port=0"] if minor < 22 else []),
    ]
