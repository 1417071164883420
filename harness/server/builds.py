"""Which versions of kube-apiserver can be had, and the command line that each one needs."""

import sys
from pathlib import Path

from harness.model import HarnessError
from harness.system.programs import CHANNEL, install

BUILT_MINORS = (17, 18, 20, 21, 22, 23, 24, 25, 29, 30, 31, 32, 33, 34)

KEY_FILE = "service-accounts.key"
TOKEN_FILE = "tokens.csv"
CERTIFICATE_FILE = "apiserver.crt"
# Sockets in the private folder: etcd asks for no password, so it gets no port. It insists on the `:0`.
_ETCD = "unix://etcd:0"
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


def require_build(minor: int) -> None:
    if sys.platform == "win32":
        raise HarnessError("--server needs kube-apiserver, which is not built for Windows")
    if minor not in BUILT_MINORS:
        distance = min(abs(built - minor) for built in BUILT_MINORS)
        nearest = " or ".join(f"1.{built}" for built in BUILT_MINORS if abs(built - minor) == distance)
        raise HarnessError(
            f"--server: {CHANNEL} has no kube-apiserver 1.{minor}; the nearest is {nearest} "
            "(choose it with --kube-version)"
        )


def installed_programs(minor: int, offline: bool) -> tuple[Path, Path]:
    """etcd and kube-apiserver."""
    require_build(minor)
    apiserver = install("kubernetes-server", f"1.{minor}", "kube-apiserver", offline=offline)
    return install("etcd", None, "etcd", offline=offline), apiserver


def etcd_command(program: Path) -> list[str]:
    return [
        str(program),
        "--data-dir=data",
        f"--listen-client-urls={_ETCD}",
        f"--advertise-client-urls={_ETCD}",
        f"--listen-peer-urls={_ETCD_PEER}",
        f"--initial-advertise-peer-urls={_ETCD_PEER}",
        f"--initial-cluster=default={_ETCD_PEER}",
        "--enable-grpc-gateway=false",
        "--unsafe-no-fsync",
        "--heartbeat-interval=20",
        "--election-timeout=100",
    ]


def apiserver_command(program: Path, minor: int, port: int) -> list[str]:
    disabled = [plugin for plugin, since in _STATEFUL_ADMISSION.items() if minor >= since]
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
        "--allow-privileged=true",
        "--profiling=false",
        "--watch-cache=false",
        *(["--insecure-port=0"] if minor < 20 else []),
        *(["--feature-gates=ServerSideFieldValidation=true"] if minor in (23, 24) else []),
    ]
