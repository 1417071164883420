"""Finds pods on the host's network that can't resolve the Services they call."""

from collections.abc import Iterator

from harness.model import Finding, Release, Severity
from harness.model.paths import select
from harness.rules.index.calls import calls_of
from harness.rules.index.workloads import Workloads
from harness.rules.rule import Rule, check

HOST_NETWORK_DNS = Rule(
    "runtime/host-network-dns",
    Severity.WARNING,
    "A pod with `hostNetwork` calls a Service by name, but uses the node's DNS, which doesn't know it.",
    "set `dnsPolicy: ClusterFirstWithHostNet`",
    "hostNetwork: true\ncontainers:\n  - args: [--server=http://collector:4317]",
)


@check(HOST_NETWORK_DNS)
def host_network_dns(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        policy = pod.spec.get("dnsPolicy") or "ClusterFirst"
        if pod.spec.get("hostNetwork") is not True or policy not in ("ClusterFirst", "Default"):
            continue
        aliases = [name for _, name in select(pod.spec, "hostAliases", "*", "hostnames", "*")]
        own = release.derived(Workloads).services.get(pod.owner, [])
        calls = (call for call in calls_of(release, pod, in_files=True) if call.host not in aliases)
        if call := next((call for call in calls if call.service not in own), None):
            message = (
                f"with hostNetwork and dnsPolicy {policy}, the node's DNS is asked for {call.host} in vain"
            )
            yield HOST_NETWORK_DNS.finding(pod.owner, (*pod.path, "spec", "hostNetwork"), message)
