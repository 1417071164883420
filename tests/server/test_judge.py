import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.gocompat.yaml import load
from harness.model import format_path
from harness.server.fields import field_path
from harness.server.pool import ServerPool
from harness.server.verdict import NOT_SERVED
from tests.custom_resources import crd, widget
from tests.real_server import judge, verdict
from tests.rules.api.examples import build


def test_no_object_meets_a_crd_that_it_was_not_given():
    def accepted(kind):
        return verdict(widget("1"), crds=[crd({"type": kind})]).accepted

    judge("1.34")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(accepted, ["integer", "string"] * 4)) == [True, False] * 4
    assert [cause.reason for cause in verdict(widget("1")).causes] == [NOT_SERVED]


def test_messages_name_the_real_group():
    answer = verdict(widget("1", metadata={"name": "A"}), crds=[crd("{type: integer}", scope="Nowhere")])
    assert "its CRD is refused: spec.scope" in answer.message
    assert "hh" not in answer.message


def test_an_update_leaves_nothing_behind():
    old, new = build("Service", "clusterIP: 10.96.0.77"), build("Service", "clusterIP: 10.96.0.78")
    assert not verdict(new, old=old).accepted
    assert verdict(old).stored["spec"]["clusterIP"] == "10.96.0.77"


def test_webhooks_and_api_services_are_never_stored_or_called(listener):
    url = f"https://{listener.address}/"
    everything = "{operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*']}"
    webhook = build("webhook", f"clientConfig: {{url: '{url}', service: null}}, rules: [{everything}]")
    for body, plural in (webhook, "mutatingwebhookconfigurations"), (build("APIService", ""), "apiservices"):
        assert verdict(body).accepted
        assert judge("1.34").update(body, body) is None
        path = f"/apis/{body['apiVersion']}/{plural}/{body['metadata']['name']}"
        assert judge("1.34").client.request("GET", path).status == 404

    converter = {"clientConfig": {"url": url}, "conversionReviewVersions": ["v1"]}
    definition = crd("{type: integer}", conversion={"strategy": "Webhook", "webhook": converter})
    versions = definition["spec"]["versions"]
    versions.append({**versions[0], "name": "v2", "storage": False})
    old, new = (widget(spec, apiVersion="example.com/v2") for spec in "12")
    assert verdict(new, crds=[definition], old=old).accepted
    assert not listener.was_called


def test_a_worker_uses_the_running_server_and_does_not_end_it():
    address = judge("1.34").client.address
    copy = pickle.loads(pickle.dumps(ServerPool(running={(34, False): address})))
    assert copy.judge(34).client.address == address
    copy.close()
    assert verdict(build("ConfigMap", "")).accepted


@pytest.mark.parametrize(
    ("spelled", "found"),
    [
        ("data[tls.crt]", "data[tls.crt]"),
        ("spec.ports[1].NodePort", "spec.ports[1].nodePort"),
        ("spec.ports.nodePort", "spec.ports[1].nodePort"),
        ("spec.ports.port", "spec.ports"),
        ("spec.absent[0].name", "spec.absent[0].name"),
    ],
)
def test_the_servers_spelling_of_a_field_is_found(spelled, found):
    body = load("{data: {tls.crt: a}, spec: {ports: [{port: 1}, {port: 2, nodePort: 3}]}}")
    assert format_path(field_path(body, spelled)) == found


def test_an_apply_refuses_repeated_keys_and_names_the_item():
    containers = "[{name: a, image: a}, {name: b, image: b, env: [{name: X}, {name: X}]}]"
    body = load(f"{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {{containers: {containers}}}}}")
    assert judge("1.34").create(body).accepted
    (cause,) = judge("1.34").create(body, apply=True).causes
    assert cause.message == 'duplicate entries for key [name="X"]'
    assert format_path(field_path(body, cause.field)) == "spec.containers[1].env"


def test_an_apply_quotes_no_value_of_the_wrong_type():
    body = load("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: 123456, b: 654321}}")
    answer = judge("1.34").create(body, apply=True)
    assert sorted(answer.message.split("; ")) == [f"stringData.{key}: expected string" for key in "ab"]


def test_an_apply_keeps_a_default_that_a_patch_drops():
    old, new = build("Deployment", ""), build("Deployment", "strategy: {type: Recreate}")
    assert judge("1.34").update(old, new).accepted
    assert judge("1.34").update(old, new, apply=True).fields == ["spec.strategy.rollingUpdate"]
    assert judge("1.34").update(new, old, apply=True).accepted


def test_an_apply_leaves_alone_what_kubernetes_made():
    own = build("Service", "clusterIP: None") | {"metadata": {"name": "kubernetes"}}
    assert judge("1.34").create(own, apply=True).accepted
    assert judge("1.34").update(own, own, apply=True) is None
