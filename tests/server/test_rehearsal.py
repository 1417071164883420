"""The real Helm on the real control plane."""

import json
from itertools import count

import pytest

from harness.gocompat.yaml import load
from harness.helm.program import find_helm
from harness.model import Cluster, KubeVersion, format_path
from harness.server.helm_errors import read_faults
from harness.server.rehearsal import StepResult, rehearsal
from tests.custom_resources import crd, stream, widget
from tests.real_server import control_plane
from tests.rules.api.examples import build
from tests.support import manifests, write_chart

SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter2}}"
NAMESPACE = "{apiVersion: v1, kind: Namespace, metadata: {name: other}}"


def hook(text, event="pre-install", weight=0):
    body = load(text) if isinstance(text, str) else text
    body["metadata"]["annotations"] = {"helm.sh/hook": event, "helm.sh/hook-weight": str(weight)}
    return body


def workload(kind, pod="", container="", spec="", name="w"):
    restart = "Never" if kind in ("Job", "CronJob", "Pod") else "Always"
    pod = load(f"{{restartPolicy: {restart}, containers: [{{name: c, image: a, {container}}}], {pod}}}")
    inner = {"template": {"metadata": {"labels": {"a": name}}, "spec": pod}}
    api_version, body = {
        "Pod": ("v1", pod),
        "Job": ("batch/v1", inner),
        "CronJob": ("batch/v1", {"schedule": "@daily", "jobTemplate": {"spec": inner}}),
    }.get(kind, ("apps/v1", {**inner, "selector": {"matchLabels": {"a": name}}}))
    body |= load(f"{{{spec}}}")
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": body}


def text_of(*objects):
    return "\n---\n".join(each if isinstance(each, str) else json.dumps(each) for each in objects)


@pytest.fixture
def chart(tmp_path):
    numbers = count()

    def write(*objects, crds=()):
        files = {"templates/a.yaml": text_of(*objects), **({"crds/a.yaml": stream(*crds)} if crds else {})}
        return write_chart(tmp_path / str(next(numbers)) / "web", files)

    return write


def rehearse(helm="4", assumed=(), **cluster):
    return rehearsal(
        control_plane(), find_helm(helm), Cluster(KubeVersion(34), **cluster), "ns", "r", assumed
    )


def install(folder, helm="4", **options):
    with rehearse(helm, **options) as release:
        return release.install(folder)


def test_each_helm_upgrades_in_its_own_way(chart):
    old, new = workload("Deployment"), workload("Deployment", spec="strategy: {type: Recreate}")
    results = {}
    for helm in "34":
        with rehearse(helm) as release:
            assert release.install(chart(old)) == StepResult()
            results[helm] = release.upgrade(chart(new))
    assert results["3"] == StepResult()
    (fault,) = read_faults(results["4"].failure, manifests(text_of(SECRET, new)), "ns")
    assert (fault.manifest.kind, format_path(fault.path)) == ("Deployment", "spec.strategy.rollingUpdate")


@pytest.mark.parametrize("helm", "34")
def test_each_fault_of_helm_names_its_object_and_quotes_none(chart, helm):
    old, new = (
        [workload("Job", container=f"args: [{word}]", name=name) for name in "ab"]
        for word in ("a", "hunter2")
    )
    with rehearse(helm) as release:
        release.install(chart(*old))
        faults = list(read_faults(release.upgrade(chart(*new)).failure, manifests(text_of(*new)), "ns"))
    assert sorted((fault.manifest.name, fault.path) for fault in faults) == [
        (name, ("spec", "template")) for name in "ab"
    ]
    assert all(fault.message.endswith("spec.template: Invalid value: field is immutable") for fault in faults)


USES_KEY = "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: %s}}}]"
MOUNTS = "volumeMounts: [{name: v, mountPath: /v}]"


@pytest.mark.parametrize(
    ("kind", "fields", "path", "message"),
    [
        ("Job", {"container": USES_KEY % "other"}, "secretKeyRef.name", "Secret 's' has no key 'other'"),
        ("Pod", {"container": "envFrom: [{configMapRef: {name: s}}]"}, "configMapRef.name", "ConfigMap 's' does not exist yet"),
        ("Pod", {"pod": "volumes: [{name: v, secret: {secretName: s, items: [{key: b, path: b}]}}]", "container": MOUNTS}, "secretName", "Secret 's' has no key 'b'"),
        ("Job", {"pod": "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"}, "claimName", "PersistentVolumeClaim 'c' does not exist yet"),
        ("Job", {"pod": "serviceAccountName: a"}, "spec.template.spec", 'serviceaccount "a" not found'),
        ("Job", {"spec": "suspend: true"}, "spec.suspend", "it is suspended"),
    ],
)  # fmt: skip
def test_a_hook_that_can_never_start_fails_with_no_timeout(chart, kind, fields, path, message):
    result = install(chart(hook(SECRET, weight=-1), hook(workload(kind, **fields))), "34"[len(path) % 2])
    assert result.stuck_hook.owner.kind == kind
    assert format_path(result.stuck_hook.path).endswith(path)
    assert result.stuck_hook.message.endswith(message)
    assert "deadline" not in result.failure and "timed out" not in result.failure


@pytest.mark.parametrize("helm", "34")
def test_a_hook_that_has_what_it_needs_succeeds(chart, helm):
    unmounted = "volumes: [{name: v, configMap: {name: absent}}]"
    optional = "envFrom: [{configMapRef: {name: absent, optional: true}}]"
    job, pod = workload("Job", unmounted, USES_KEY % "password"), workload("Pod", container=optional)
    assert install(chart(SECRET, hook(job, "post-install"), hook(pod)), helm) == StepResult()


def test_refused_pods_are_found_for_each_kind_of_workload(chart):
    kinds = "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"
    refused = [workload(kind, "priorityClassName: absent") for kind in kinds]
    fine = [workload(kind, name=f"fine-{kind.lower()}") for kind in kinds]
    idle = workload("Deployment", "priorityClassName: absent", spec="replicas: 0", name="idle")
    long_name = workload("StatefulSet", name="a" * 53)
    result = install(chart(*refused, *fine, idle, long_name))
    assert result.failure is None
    found = {(fault.owner.kind, fault.owner.name): fault.message for fault in result.refused_pods}
    assert "must be no more than 63" in found.pop(("StatefulSet", "a" * 53))
    assert found == {(kind, "w"): "no PriorityClass with name absent was found" for kind in kinds}


@pytest.mark.parametrize(("replicas", "refused"), [(2, False), (3, True)])
def test_a_quota_refuses_only_the_pods_beyond_it(chart, replicas, refused):
    quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 2}}}"
    result = install(chart(workload("Deployment", spec=f"replicas: {replicas}")), objects=manifests(quota))
    assert ["exceeded quota" in fault.message for fault in result.refused_pods] == [True] * refused


def test_a_claim_may_grow(chart):
    claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}"
    with rehearse() as release:
        release.install(chart(claim % "1Gi"))
        assert release.upgrade(chart(claim % "2Gi")) == StepResult()


def test_the_declared_cluster_is_there_for_its_cases_alone(chart):
    broken = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: partial}}"
    declared = {
        "crds": manifests(stream(crd("{type: integer}"))),
        "objects": manifests(text_of(SECRET, broken)),
        "api_versions": ("example.org/v1/Gadget",),
    }
    gadget = "{apiVersion: example.org/v1, kind: Gadget, metadata: {name: g}, spec: {a: 1}}"
    folder = chart(widget("1"), gadget, hook(workload("Pod", container=USES_KEY % "password")))
    for _ in range(2):
        with rehearse(**declared) as release:
            assert release.install(folder) == StepResult()
            assert [note.split(":")[0] for note in release.notes] == [
                "Deployment/partial of the declared cluster is left out"
            ]
        assert "no matches for kind" in install(folder).failure
    assert install(chart(gadget), assumed=[("example.org/v1", "Gadget")]) == StepResult()


def test_a_rehearsal_meets_nothing_of_an_earlier_one(chart):
    held = widget("1", metadata={"name": "w", "finalizers": ["example.com/never"]})
    changed_role = (
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: cluster-admin}}"
    )
    fixed_port = build(
        "Service", "type: NodePort, clusterIP: 10.96.0.77, ports: [{port: 80, nodePort: 30080}]"
    )
    first = chart(
        NAMESPACE, held, fixed_port, hook(changed_role), workload("Deployment"), crds=[crd("{type: integer}")]
    )
    assert install(first) == StepResult()
    with rehearse() as release:
        get = release.client.request
        assert get("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/cluster-admin").body["rules"]
        assert get("GET", "/api/v1/pods").body["items"] == []
        assert get("GET", "/api/v1/namespaces/other").status == 404
        assert release.install(chart(widget("a"), fixed_port, crds=[crd("{type: string}")])) == StepResult()


def test_a_chart_cannot_make_the_control_plane_connect_anywhere(chart, listener):
    url, port = f"https://{listener.address}/", int(listener.address.partition(":")[2])
    everything = "{operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*']}"
    webhook = build("webhook", f"clientConfig: {{url: '{url}', service: null}}, rules: [{everything}]")
    webhooks = [webhook, {**webhook, "kind": "ValidatingWebhookConfiguration"}]
    alias = "{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {type: ExternalName, externalName: localhost}}"
    service = f"{{name: api, namespace: ns, port: {port}}}"
    api = f"{{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {{name: v1.example.org}}, spec: {{group: example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {service}}}}}"
    converter = {"clientConfig": {"url": url}, "conversionReviewVersions": ["v1"]}
    definition = crd("{type: integer}", conversion={"strategy": "Webhook", "webhook": converter})
    versions = definition["spec"]["versions"]
    versions.append({**versions[0], "name": "v2", "storage": False})
    objects = *map(hook, webhooks), alias, api, SECRET
    with rehearse() as release:
        assert release.install(chart(*objects, crds=[definition])) == StepResult()
        result = release.upgrade(chart(*objects, widget("1", apiVersion="example.com/v2")))
        status = release.client.request("GET", "/apis/apiregistration.k8s.io/v1/apiservices/v1.example.org")
    # The server did try both, and got no further than the missing proxy.
    assert "no-egress" in result.failure
    assert "no-egress" in status.body["status"]["conditions"][0]["message"]
    assert result.undecided == "it needs a CRD's conversion webhook"
    assert not listener.was_called
    assert install(chart(SECRET)) == StepResult()
