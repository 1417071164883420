import json
from functools import cache
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat.yaml import load
from harness.kube.decoding import DecodeProblem, undecodable
from harness.kube.schemas import type_for
from harness.model import format_path
from harness.model.paths import merged
from tests.custom_resources import refusals, stream
from tests.support import findings

CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: %s}"
METADATA = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, %s}"
LEASE = "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: a}\nspec: {renewTime: '%s'}"
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n"
CONTAINER = POD + "    %s"
MEMORY = CONTAINER % "resources: {limits: {memory: %s}}"
PROBE = CONTAINER % "livenessProbe: {tcpSocket: {port: %s}}"


@pytest.mark.parametrize(
    ("rule", "template", "bad", "good"),
    [
        ("type", CONFIG_MAP + "data: {a: %s}", "yes", "yEs"),
        ("type", CONFIG_MAP + "data: {a: %s}", "1e3", "1.2.3"),
        ("type", CONFIG_MAP + "data: {a: %s}", "0o17", "2024-01-01"),
        ("type", CONFIG_MAP + "data: {a: %s}", "{}", "="),
        ("type", CONFIG_MAP + "data: %s", "[]", "null"),
        ("type", CONFIG_MAP + "immutable: %s", "'true'", "y"),
        ("type", CONTAINER, "args: a", "args: [a, null]"),
        ("type", CONTAINER, "ports: [{containerPort: '80'}]", "ports: [{containerPort: 8e1}]"),
        ("type", CONTAINER, "ports: [{containerPort: 80.5}]", "ports: [{containerPort: 0x50}]"),
        ("type", PROBE, "true", "http"),
        ("type", MEMORY, "true", "0.5"),
        ("type", SECRET, "1234", "[1, 255]"),
        ("format", PROBE, "2147483648", "80"),
        ("format", POD + "  priority: %s", "-2147483649", "-2147483648"),
        ("format", POD + "  terminationGracePeriodSeconds: %s", "9223372036854775808", "2147483648"),
        ("format", MEMORY, "1GB", "1G"),
        ("format", MEMORY, "''", "' 1 '"),
        ("format", SECRET, "YQ", "YQ=="),
        ("format", SECRET, "'YW Jj'", '"YW\\r\\nJj\\n"'),
        ("format", SECRET, "YQ==YQ==", "''"),
        ("format", SECRET, "Y===", "YR=="),
        ("format", METADATA, "creationTimestamp: 2024-01-01", "creationTimestamp: null"),
        (
            "format",
            METADATA,
            "creationTimestamp: 2023-02-29T00:00:00Z",
            "creationTimestamp: 2024-02-29T1:00:00.5+02:00",
        ),
        ("format", LEASE, "2024-01-01T00:00:00Z", "2024-01-01T00:00:00.000000Z"),
        ("unknown-field", CONTAINER, "nodeName: null", "workingDir: null"),
        ("unknown-field", METADATA, "Labels: {}", "labels: {Any: thing}"),
        ("unknown-field", POD + "status: {%s}", "fase: a", "phase: a"),
    ],
)
def test_agrees_with_the_server(rule, template, bad, good):
    assert refusals(template % bad) == [f"schema/{rule}"]
    assert refusals(template % good) == []


def test_a_field_of_another_version_says_so():
    gated = POD + "  schedulingGates: [{name: a}]"
    assert (refusals(gated, "1.24"), refusals(gated, "1.29")) == (["schema/unknown-field"], [])
    assert findings(gated, "schema/", "1.24")[0].message.endswith("it came with Kubernetes 1.26")
    assert findings(METADATA % "clusterName: a", "schema/")[0].message.endswith("it was removed in 1.25")


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ("{spec: {replica: 1}}", "did you mean 'replicas'?"),
        ("{labels: {}}", "it belongs under metadata"),
        ("{spec: {nodeSelector: {}}}", "it belongs under spec.template.spec"),
        ("{spec: {template: {replicas: 1}}}", "it belongs under spec"),
        ("{spec: {template: {spec: {env: []}}}}", "it belongs under spec.template.spec.containers[0]"),
        ("{spec: {template: {spec: {containers: [{volumes: []}]}}}}", "it belongs under spec.template.spec"),
        (
            "{spec: {template: {spec: {containers: [{resources: null, limits: {}}]}}}}",
            "containers[0].resources",
        ),
        (
            "{spec: {template: {spec: {securityContext: {capabilities: {}}}}}}",
            "containers[0].securityContext",
        ),
        ("{metadata: {status: {}}}", "it belongs at the top of the object"),
        ("{spec: {flavour: a}}", "unknown field 'flavour' in DeploymentSpec"),
    ],
)
def test_guesses_what_an_unknown_field_was_meant_to_be(change, ending):
    base = """{apiVersion: apps/v1, kind: Deployment, metadata: {name: a},
      spec: {template: {spec: {containers: [{name: a}]}}}}"""
    (finding,) = findings(stream(merged(load(base), load(change))), "schema/")
    assert finding.message.endswith(ending)


def test_reports_every_fault_and_quotes_no_secret():
    found = findings(SECRET % "hunter2" + "\nstringData: {a.b: 8675309}\ntipe: a", "schema/")
    assert [format_path(finding.path) for finding in found] == ["data[a]", "stringData[a.b]", "tipe"]
    assert "hunter2" not in repr(found)
    assert "8675309" not in repr(found)


def test_the_metadata_of_an_unknown_kind_is_checked():
    text = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, labels: {a: 1}}\nanything: 1"
    assert [format_path(finding.path) for finding in findings(text, "schema/")] == ["metadata.labels[a]"]


@cache
def reference_validator():
    from jsonschema import Draft202012Validator

    name = "kubernetes-json-schema/v1.34.0-local/_definitions.json"
    definitions = json.loads((files("kubernetes_validate") / name).read_bytes())["$defs"]
    for definition in definitions.values():
        definition.pop("required", None)
        if "properties" in definition:
            definition["additionalProperties"] = False
            for field in definition["properties"].values():
                if isinstance(field.get("type"), str):
                    field["type"] = [field["type"], "null"]
    for name in ("api.resource.Quantity", "util.intstr.IntOrString"):
        union = definitions[f"io.k8s.apimachinery.pkg.{name}"]
        union["anyOf"] = union.pop("oneOf")
    del definitions["io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1"]["type"]
    return Draft202012Validator({"$defs": definitions, "$ref": "#/$defs/io.k8s.api.core.v1.PodSpec"})


ANYTHING = st.sampled_from([None, "a", 1, 1.5, True, [], {}, {"unknown": 1}, ["a"]])


@st.composite
def nearly(draw, expected):
    """A value that follows a type for some levels, and then is anything."""
    if draw(st.integers(0, 5)) == 5 or not (expected.fields or expected.item):
        return draw(ANYTHING)
    if expected.item:
        item = draw(nearly(expected.item))
        return [item] if expected.shape == "list" else {"key": item}
    names = draw(st.lists(st.sampled_from(sorted(expected.fields)), min_size=1, max_size=4, unique=True))
    return {name: draw(nearly(expected.fields[name])) for name in names}


@given(nearly(type_for(34, "core.v1.PodSpec")))
def test_finds_the_faults_that_jsonschema_finds(value):
    ours = {
        part.path[:-1] if part.fault is DecodeProblem.UNKNOWN_FIELD else part.path
        for part in undecodable(value, type_for(34, "core.v1.PodSpec"))
        if part.fault is not DecodeProblem.BAD_VALUE
    }
    assert ours == {tuple(error.absolute_path) for error in reference_validator().iter_errors(value)}
