import pytest

from tests.rules.objects import OPERATED, PORT, WEB, make, only, service, verdicts, workload

MESHED = workload(PORT, pod_meta="annotations: {sidecar.istio.io/inject: 'true'}")
LABELLED = service("{name: web, port: 80, targetPort: http}", meta="labels: {app: web}")


def test_named_target_ports():
    dead = "{name: metrics, port: 81, targetPort: metrics}"
    assert verdicts(WEB, service()) == []
    assert only("error ref/target-port", WEB, service(dead)).endswith("which declares http (8080)")
    assert verdicts(WEB, service("{port: 80, targetPort: http, protocol: UDP}")) == ["error ref/target-port"]
    assert verdicts(WEB, service(f"{{port: 80, targetPort: http}}, {dead}")) == ["warning ref/target-port"]
    assert verdicts(MESHED, service(dead)) == ["warning ref/target-port"]
    assert verdicts(workload(kind="Job"), service(dead), OPERATED) == ["warning ref/target-port"]


def test_a_container_may_listen_on_a_number_that_it_does_not_declare():
    other = service("{port: 9090}")
    assert verdicts(WEB, other) == ["warning ref/target-port"]
    assert verdicts(workload(), other) == verdicts(workload(f"{PORT}, args: ['--admin=:9090']"), other) == []


def test_probe_ports():
    def probed(port, pod=""):
        return workload(f"{PORT}, readinessProbe: {{httpGet: {{port: {port}}}}}", pod)

    assert verdicts(probed("http"), service()) == verdicts(probed(9000), service()) == []
    assert only("error ref/probe-port", probed("web")).endswith("its named ports: http")
    assert verdicts(probed("proxy", "initContainers: [{ports: [{name: proxy, containerPort: 1}]}]")) == [
        "error ref/probe-port"
    ]
    assert "80 is the port of Service/web" in only("warning ref/probe-port", probed(80), service())


def test_network_policy_ports():
    def admits(ports):
        return make(
            "NetworkPolicy",
            "web",
            f"spec: {{podSelector: {{matchLabels: {{app: web}}}}, ingress: [{{ports: [{ports}]}}]}}",
        )

    assert "no port named 'web'" in only("warning ref/network-policy-port", WEB, admits("{port: web}"))
    assert "80 is the port of Service/web" in only(
        "warning ref/network-policy-port", WEB, service(), admits("{port: 80}")
    )
    assert (
        verdicts(WEB, service(), admits("{port: 8080}, {port: 80}"))
        == verdicts(MESHED, admits("{port: web}"))
        == []
    )


def monitor(endpoints, kind="ServiceMonitor"):
    field = "endpoints" if kind == "ServiceMonitor" else "podMetricsEndpoints"
    return make(kind, "web", f"spec: {{selector: {{matchLabels: {{app: web}}}}, {field}: [{endpoints}]}}")


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("ServiceMonitor", "{port: web}", "{port: http}"),
        ("ServiceMonitor", "{port: web}", "{port: '80'}"),
        ("ServiceMonitor", "{targetPort: http}", "{targetPort: web}"),
        ("ServiceMonitor", "{targetPort: 8080}", "{targetPort: 80}"),
        ("PodMonitor", "{port: http}", "{port: web}"),
    ],
)
def test_monitor_ports(kind, right, wrong):
    assert verdicts(WEB, LABELLED, monitor(right, kind)) == []
    assert verdicts(WEB, LABELLED, monitor(wrong, kind)) == ["error ref/monitor-port"]
    assert verdicts(WEB, LABELLED, monitor(f"{right}, {wrong}", kind)) == ["warning ref/monitor-port"]


def test_a_declared_service_may_be_a_stub():
    assert (
        verdicts(monitor("{port: web}"), declared=[make("Service", "web", meta="labels: {app: web}")]) == []
    )


def calls(address):
    return workload(f"args: ['--upstream={address}']", name="client")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("http://shop-web:8080", "which has http (80)"),
        ("shop-web.other.svc.cluster.local", "is in namespace 'default'"),
        ("web.default.svc:80", "did you mean 'shop-web'?"),
    ],
)
def test_wrong_addresses(address, words):
    assert only("warning ref/service-address", WEB, service(name="shop-web"), calls(address)).endswith(words)


@pytest.mark.parametrize(
    "address", ["http://web:80/x", "web.default.svc", "db.default.svc:1", "cache:6379", "web.example.com:1"]
)
def test_right_or_foreign_addresses(address):
    assert verdicts(WEB, service(), calls(address)) == []


def test_an_address_in_a_config_map_and_one_behind_a_headless_service():
    config = make("ConfigMap", "c", "data: {url: 'http://web:8080'}")
    assert verdicts(WEB, service(), config) == ["warning ref/service-address"]
    assert verdicts(WEB, service(spec="clusterIP: None"), config) == []


def test_the_pods_of_a_stateful_set():
    database = (
        workload(PORT, kind="StatefulSet", spec="serviceName: peers"),
        service(),
        service(name="peers", spec="clusterIP: None"),
    )
    for address in ("web-0:8080", "web-0.web.default.svc.cluster.local:80"):
        assert only("warning ref/pod-name", *database, calls(address)).endswith("is 'peers'")
    for address in ("web-0.peers:8080", "web-0.example.com:1", "other-0:1"):
        assert verdicts(*database, calls(address)) == []

    def first(name):
        return service(selector=f"statefulset.kubernetes.io/pod-name: {name}", name="web-0")

    assert "no pod is named 'r-web-0'" in only("warning ref/pod-name", *database, first("r-web-0"))
    assert verdicts(*database, first("web-0"), calls("web-0:80")) == []


def test_listen_ports():
    assert "sets port 9090" in only(
        "warning ref/listen-port", workload(f"{PORT}, args: ['--listen-address=:9090']")
    )
    for flag in ("--listen-address=:8080", "--listen-address=127.0.0.1:9090", "--port=9090"):
        assert verdicts(workload(f"{PORT}, args: ['{flag}']")) == []
