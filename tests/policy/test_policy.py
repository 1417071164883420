import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model import ChartSource, Key, format_path
from harness.policy.matching import parse_path

OBJECTS = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front, version: "1.10"}}
spec:
  replicas: 2
  paused: null
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers: [{name: setup, image: busybox}]
      containers:
        - name: web
          image: example.com/shop/web:v1.2.3
          args: [serve, --port, "80", "--gates=A=false", "--node=$(NODE)"]
          env: [{name: MODE, value: fast}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
          ports: [{containerPort: 80}, {containerPort: 443}]
          resources: {limits: {memory: 1Gi}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: ops}
data: {app.toml: "port = 80", typed: "kind: Settings\\nlevel: 3"}
"""
SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a.yaml: 'token: hunter2'}}"
WEB = "spec.template.spec.containers[0]"


def places(found):
    return [f"{finding.object.name} {format_path(finding.path or ())}".strip() for finding in found]


@pytest.mark.parametrize(
    ("match", "selected"),
    [
        ("kinds: '*'", ["web", "settings"]),
        ("kinds: [Service, Deployment]", ["web"]),
        ("api-groups: ''", ["settings"]),
        ("name: 'w*', namespace: default", ["web"]),
        ("name: web, namespace: ops", []),
        ("labels: {tier: front, version: 1.10}", ["web"]),
        ("labels: {app: web}", []),
        ("scope: pod, labels: {'a*': '*'}", ["web spec.template"]),
        ("fields: {spec.replicas: [1, 2]}", ["web"]),
        ("fields: {spec.paused: '*'}", []),
        ("kinds: ConfigMap, alongside: Deployment", ["settings"]),
        ("kinds: ConfigMap, alongside: Service", []),
        ("image: '*/web'", [f"web {WEB}"]),
        ("image: '*/web:v2*'", []),
        ("image: docker.io/library/busybox", ["web spec.template.spec.initContainers[0]"]),
        ("container: web", [f"web {WEB}"]),
        ("config: Settings", ["settings data[typed]"]),
        ("file: '*.toml'", ["settings data[app.toml]"]),
    ],
)
def test_what_a_match_selects(apply, match, selected):
    assert places(apply(f"match: {{{match}}}, require: 'false'", OBJECTS)) == selected


@pytest.mark.parametrize(
    ("match", "expression", "shown"),
    [
        ("container: web", "container.flag('port').value", "80"),
        ("container: web", "[container.flag('node').known, container.flag('x').present]", "false, false"),
        ("container: web", "['A', 'B'].map(name, container.flag('gates').gate(name, true))", "false, true"),
        ("container: web", "[container.variable('MODE'), container.variable('NODE')]", "fast, null"),
        ("container: web", "[image.registry, image.tag, image.version]", "example.com, v1.2.3, 1.2.3"),
        ("container: web", "image.version.satisfies('>=1.2 <2')", "true"),
        ("container: web", "quantity(container.resources.limits.memory).asInteger()", "1073741824"),
        ("container: setup", "containerType + ' ' + pod.metadata.labels.app", "init web"),
        ("name: web", "has(object.spec.paused)", "false"),
        ("name: web", "release.objects.map(each, each.kind)", "Deployment, ConfigMap"),
        ("name: web", "release.containers.map(each, parseImage(each.image).major)", "1, -1"),
        ("name: web", "['batch/v1/Job', 'policy/v1beta1'].filter(api, api in cluster.apis)", "batch/v1/Job"),
        ("name: web", "[cluster.name, cluster.version] + cluster.features", "edge, 1.34, gpu"),
        ("name: web", "values", '{"a": {"kept": 1, "set": 2}}'),
        ("name: web", "[previous.object.spec.replicas, size(previous.objects)]", "5, 2"),
        ("name: web", "[1].map(cluster, cluster + 1)", "2"),
        ("container: web", "previous.image.tag", "v1.0.0"),
        ("config: Settings", "config.level", "3"),
        ("file: app.toml", "[file.name, string(config.port)]", "app.toml, 80"),
    ],
)
def test_what_an_expression_sees(apply, match, expression, shown):
    [finding] = apply(
        f"match: {{{match}}}, require: 'false', message: {json.dumps('${' + expression + '}')}",
        OBJECTS,
        cluster={"name": "edge", "features": ("gpu",)},
        source=ChartSource("c", ".", {}, {"a": {"kept": 1, "set": 1}, "gone": 1}, {}),
        values={"a": {"set": 2}, "gone": None},
        previous=OBJECTS.replace("replicas: 2", "replicas: 5").replace("v1.2.3", "v1.0.0"),
    )
    assert finding.message == shown


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ("at: --port", "args[1]"),
        ("at: --absent", "args"),
        ("at: resources.requests.cpu", "resources"),
        ("each: 'ports[*]', at: containerPort, when: item.containerPort > 80", "ports[1].containerPort"),
    ],
)
def test_where_a_finding_points(apply, fields, place):
    found = apply(f"match: {{container: web}}, require: 'false', {fields}", OBJECTS)
    assert places(found) == [f"web {WEB}.{place}"]


def test_with_no_match_a_policy_runs_once(apply):
    [finding] = apply("require: size(release.objects) == 1, message: '$${a} ${1 / 0}'", OBJECTS)
    assert (finding.object, finding.message) == (None, "${a} <unknown>")


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("object.spec.missing > 1", "no such key: missing"),
        ("object.spec.replicas", "not true or false"),
        ("'gpu' in cluster.features", "test cluster.declared"),
        ("previous.object.kind == ''", "test previous.exists"),
        ("object.kind.satisfies('>1')", "needs a version"),
        ("object.kind.flag('a').present", "wrong type"),
    ],
)
def test_no_verdict_is_a_warning_of_its_own(apply, expression, cause):
    [finding] = apply(f'match: {{name: web}}, require: "{expression}"', OBJECTS)
    assert (finding.rule, finding.severity) == ("lint/policy-not-evaluated", "warning")
    assert finding.message.startswith("team/p could not be evaluated: require: ")
    assert cause in finding.message


def test_an_unknown_value_that_is_not_needed_does_no_harm(apply):
    fields = "let: {gpu: \"'gpu' in cluster.features\"}, require: gpu || !cluster.declared"
    assert apply(fields, OBJECTS) == []


@pytest.mark.parametrize(
    "expression",
    [
        "size(['aaaaaaaa']" + ".map(a, a + a + a + a + a + a + a + a)" * 12 + "[0]) > 0",
        "size(['aaaaaaaa']" + ".map(a, a.replace('a', a))" * 6 + "[0]) > 0",
        "[[1]]" + ".map(a, [a, a, a, a, a, a, a, a])" * 12 + " != [dyn(1)]",
        "[lists.range(999)].all(l, l.all(a, l.all(b, l.all(c, true))))",
    ],
)
def test_a_costly_expression_is_stopped(apply, expression, monkeypatch):
    monkeypatch.setattr("harness.policy.expressions.STEPS", 100_000)
    [finding] = apply(f'require: "{expression}"', OBJECTS)
    assert finding.rule == "lint/policy-not-evaluated"
    assert "too large" in finding.message or "limit of 100,000 steps" in finding.message


def test_a_regular_expression_does_not_backtrack(apply):
    [finding] = apply(f"require: \"'{'a' * 5000}!'.matches('^(a+)+$')\"", OBJECTS)
    assert finding.rule == "team/p"


@pytest.mark.parametrize("require", ["false", "values[config.token] == 1", "int(config.token) == 1"])
def test_nothing_of_a_secret_is_shown(apply, require):
    [finding] = apply(f"match: {{file: a.yaml}}, require: '{require}', message: '${{config.token}}'", SECRET)
    assert "hunter2" not in finding.message


NAMES = st.text("abc-", min_size=1)


@given(st.lists(NAMES | st.integers(0, 99) | st.text("ab./", min_size=1).map(Key)))
def test_a_path_reads_back(path):
    assert parse_path(format_path(path)) == tuple(path)


@pytest.mark.parametrize("kind", ["deployment", "Deployments", "Deploymnet"])
def test_a_misspelt_kind_does_not_pass_in_silence(apply, kind):
    objects = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}"
    (found,) = apply(f"match: {{kinds: [{kind}]}}, require: 'false'", objects)
    assert (found.rule, found.line) == ("lint/policy-not-evaluated", 1)
    assert found.message == f"team/p matches the unknown kind {kind!r}; did you mean 'Deployment'?"


def test_a_kind_that_exists_or_is_far_from_any_is_no_misspelling(apply):
    objects = """
        {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}
        ---
        {apiVersion: acme.io/v1, kind: Endpoint, metadata: {name: a}}
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: clusterrules.acme.io}
        spec: {group: acme.io, names: {kind: ClusterRule, plural: clusterrules}}
    """
    assert apply("match: {kinds: [ClusterRule, Endpoints, Certificate]}, require: 'false'", objects) == []


def test_a_field_that_is_no_condition_gets_its_own_hint(apply):
    objects = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 1}}"
    (found,) = apply("match: {kinds: [Deployment]}, require: object.spec.replicas", objects)
    assert found.hint == "compare the value with something"
