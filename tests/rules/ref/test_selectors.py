import pytest

from tests.rules.objects import OPERATED, PORT, WEB, allowed, make, only, service, verdicts, workload

LABELLED = service(meta="labels: {app: web}")


def selecting(kind, labels, spec="", name="web", meta=""):
    if kind == "Service":
        return service(selector=labels, name=name, meta=meta)
    field = "podSelector" if kind == "NetworkPolicy" else "selector"
    return make(kind, name, f"spec: {{{field}: {{matchLabels: {{{labels}}}}}, {spec}}}", meta)


@pytest.mark.parametrize(
    "kind", ["Service", "PodDisruptionBudget", "NetworkPolicy", "PodMonitor", "ServiceMonitor"]
)
def test_a_selector_that_matches_nothing(kind):
    targets = (WEB, LABELLED) if kind == "ServiceMonitor" else (WEB,)
    assert verdicts(*targets, selecting(kind, "app: web")) == []
    assert only("error ref/selector", *targets, selecting(kind, "name: web")).endswith("/web, has no name")
    stranger = selecting(kind, "app: cache", name="cache")
    assert verdicts(*targets, stranger) == ["warning ref/selector"]
    assert verdicts(*targets, stranger, values="selector: {app: cache}") == []
    assert verdicts(*targets, stranger, OPERATED) == []
    assert (
        verdicts(
            *targets,
            stranger,
            declared=[workload(PORT, name="cache"), make("Service", "c", meta="labels: {app: cache}")],
        )
        == []
    )
    assert verdicts(stranger) == []


def test_labels_that_come_at_run_time():
    assert verdicts(WEB, service(selector="app: web, pod-template-hash: abc")) == []
    leader, pods = service(selector="app: web, role: leader"), workload(PORT, "serviceAccountName: web")
    assert verdicts(pods, leader, *allowed("apiGroups: [''], resources: [pods], verbs: [patch]")) == []
    assert verdicts(pods, leader, *allowed("apiGroups: [''], resources: [pods], verbs: [get]")) == [
        "error ref/selector"
    ]


def test_an_operator_does_not_excuse_a_monitor_of_the_releases_own_service():
    own = service(meta="labels: {app: web, release: r}")
    monitor = selecting("ServiceMonitor", "app: sidecar, release: r", name="sidecar")
    assert verdicts(WEB, own, monitor, OPERATED) == ["warning ref/selector"]
    assert verdicts(WEB, own, monitor, make("Database", "db", "spec: {labels: {app: sidecar}}")) == []


def test_a_selector_in_the_wrong_namespace():
    assert verdicts(WEB, service(meta="namespace: other"), values="ns: other") == ["error ref/namespace"]
    away = {"labels": "app: web", "meta": "namespace: monitoring"}
    assert verdicts(WEB, LABELLED, selecting("ServiceMonitor", **away)) == ["warning ref/namespace"]
    for scope in ("any: true", "matchNames: [default]"):
        assert (
            verdicts(
                WEB, LABELLED, selecting("ServiceMonitor", spec=f"namespaceSelector: {{{scope}}}", **away)
            )
            == []
        )


def test_a_workloads_selector_captures_another():
    assert "also matches the pods of Deployment/worker" in only(
        "warning ref/selector-overlap", WEB, workload(name="worker", labels="app: web, part: worker")
    )
    assert verdicts(WEB, workload(name="migrate", kind="Job", labels="app: web")) == []


def test_a_service_sends_traffic_to_pods_without_the_port():
    pods = (
        workload(PORT, labels="app: web, part: web"),
        workload(name="worker", labels="app: web, part: worker"),
    )
    assert "but also Deployment/worker" in only(
        "warning ref/selector-overlap", *pods, service("{port: 8080}")
    )
    assert verdicts(*pods, service()) == []


def test_two_budgets_for_one_pod():
    budgets = [selecting("PodDisruptionBudget", "app: web", name=name) for name in "ab"]
    assert "can't be evicted" in only("warning ref/selector-overlap", WEB, *budgets)


def test_spread_selectors():
    def spread(labels):
        return workload(pod=f"topologySpreadConstraints: [{{labelSelector: {{matchLabels: {{{labels}}}}}}}]")

    assert "these pods lack app=site" in only("warning ref/spread-selector", spread("app: site"))
    assert verdicts(spread("app: web")) == verdicts(spread("app: site"), values="a: site") == []


def test_network_policy_peers():
    def admits(peer):
        return selecting("NetworkPolicy", "app: web", f"ingress: [{{from: [{{{peer}}}]}}]")

    by_name = admits("namespaceSelector: {matchLabels: {name: default}}")
    assert "has no label `name`" in only("warning ref/network-policy-peer", WEB, by_name)
    assert (
        verdicts(WEB, by_name, declared=[make("Namespace", "default", meta="labels: {name: default}")]) == []
    )
    assert verdicts(WEB, admits("namespaceSelector: {matchLabels: {name: ingress}}")) == []
    pods = workload(labels="app: web, release: r")
    assert "lack name=web" in only(
        "warning ref/network-policy-peer", pods, admits("podSelector: {matchLabels: {name: web, release: r}}")
    )
    for labels in ("app: web, release: r", "app: off, release: r", "web-client: 'true'"):
        assert verdicts(pods, admits(f"podSelector: {{matchLabels: {{{labels}}}}}")) == []
