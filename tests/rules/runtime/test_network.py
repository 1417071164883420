import pytest

from tests.rules.objects import PORT, WEB, make, service, workload
from tests.rules.runtime.support import expected, reported, verdicts

DB = [
    workload("ports: [{name: sql, containerPort: 5432}]", name="db"),
    service("{port: 5432}", "app: db", name="db"),
]
CALLER = "env: [{name: DB_HOST, value: db}]"
DNS = "{ports: [{port: 53, protocol: UDP}]}"


def policy(spec, selector="matchLabels: {app: web}", name="web"):
    return make("NetworkPolicy", name, f"spec: {{podSelector: {{{selector}}}, {spec}}}")


@pytest.mark.parametrize(
    ("policies", "severity"),
    [
        ([policy("ingress: [{ports: [{port: 9000}]}]")], "warning"),
        ([policy("ingress: [{ports: [{port: 8080, protocol: UDP}]}]")], "warning"),
        ([policy("egress: [{}]")], "warning"),
        ([policy("ingress: [{ports: [{port: http}]}]")], None),
        ([policy("ingress: [{ports: [{port: 8000, endPort: 9000}]}]")], None),
        ([policy("ingress: [{from: [{podSelector: {}}]}]")], None),
        ([policy("policyTypes: [Egress], egress: [{}]")], None),
        ([policy("", "")], None),
        ([policy(""), policy("ingress: [{ports: [{port: 8080}]}]", "", "more")], None),
        # ref/network-policy-port says that this is the Service's port.
        ([policy("ingress: [{ports: [{port: 80}]}]")], None),
    ],
)
def test_a_policy_admits_the_services_port(policies, severity):
    assert verdicts(WEB, service(), *policies) == expected(severity, "runtime/blocked-port")


def test_a_policy_admits_the_monitors_port():
    monitor = make(
        "PodMonitor", "m", "spec: {selector: {matchLabels: {app: web}}, podMetricsEndpoints: [{port: http}]}"
    )
    shut = policy("ingress: [{ports: [{port: 9000}]}]")
    (finding,) = reported(WEB, monitor, shut)
    assert (
        finding.message
        == "no rule admits traffic to port http (8080) of Deployment/web, which PodMonitor/m uses"
    )
    assert (
        verdicts(WEB, shut)
        == verdicts(workload(PORT, "hostNetwork: true", spec="replicas: 0"), monitor, shut)
        == []
    )
    assert verdicts(WEB, monitor, shut, declared=[policy("ingress: [{}]", name="open")]) == []


@pytest.mark.parametrize(
    ("container", "rules", "rule"),
    [
        (CALLER, "", "blocked-dns"),
        ("", "{ports: [{port: 5432}]}", "blocked-dns"),
        (CALLER, "{ports: [{port: 53}, {port: 5432}]}", "blocked-dns"),
        (CALLER, "{to: [{podSelector: {}}]}", "blocked-dns"),
        (CALLER, DNS, "blocked-port"),
        (CALLER, f"{DNS}, {{ports: [{{port: sql}}]}}", None),
        (CALLER, "{to: [{namespaceSelector: {}}]}", None),
        (CALLER, "{}", None),
        ("", "", None),
        ("", "{ports: [{port: 6443}]}, {to: [{ipBlock: {cidr: 192.0.2.0/24}}]}", None),
    ],
)
def test_a_policy_lets_the_pod_out(container, rules, rule):
    found = verdicts(workload(container), *DB, policy(f"policyTypes: [Egress], egress: [{rules}]"))
    assert found == {
        "blocked-dns": ["warning runtime/blocked-dns"],
        "blocked-port": ["warning runtime/blocked-port"],
    }.get(rule, [])


@pytest.mark.parametrize(
    ("container", "pod", "severity"),
    [
        (CALLER, "", "warning"),
        ("args: ['--store=postgres://me@db/shop']", "dnsPolicy: Default", "warning"),
        ("args: [--host, db.default]", "", "warning"),
        ("args: [--to=logs.other.svc.cluster.local]", "", "warning"),
        ("command: [sh, -c, 'until nc -z db 5432; do sleep 1; done']", "", "warning"),
        ("envFrom: [{configMapRef: {name: c}}]", "", "warning"),
        ("env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: url}}}]", "", "warning"),
        ("volumeMounts: [{name: v}]", "volumes: [{name: v, configMap: {name: c}}]", "warning"),
        ("env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: other}}}]", "", None),
        (CALLER, "dnsPolicy: ClusterFirstWithHostNet", None),
        (CALLER, "hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]", None),
        ("args: [--name=db, /var/db, 'https://db.example.com']", "", None),
    ],
)
def test_the_hosts_dns_knows_no_service(container, pod, severity):
    config = make("ConfigMap", "c", "data: {STORE: 'db:5432'}")
    secret = make("Secret", "s", "stringData: {url: 'postgres://a:b@db/shop', other: hidden.place.svc}")
    found = verdicts(workload(container, f"hostNetwork: true, {pod}"), config, secret, *DB)
    assert found == expected(severity, "runtime/host-network-dns")
