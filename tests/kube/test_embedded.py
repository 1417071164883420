import base64
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness.kube.embedded import embedded_files, files_of, mounts_of, parse
from harness.model import Manifest
from tests.support import release


def files(kind, **fields):
    return files_of(Manifest({"apiVersion": "v1", "kind": kind, **fields}))


def test_files_parse_by_their_extension():
    data = {"a.yml": "a: 1\n---\n---\nb: on", "b.JSON": '{"a": 1}', "c.toml": "[a]\nb = 2020-01-02"}
    assert [file.content.documents for file in files("ConfigMap", data=data)] == [
        ({"a": 1}, {"b": True}),
        ({"a": 1},),
        ({"a": {"b": "2020-01-02"}},),
    ]


@pytest.mark.parametrize(
    ("name", "text"), [("yaml", "a: 1\n---\nb: c: d"), ("json", '{\n"a": 1,\nb}'), ("toml", "a = 1\n\nb = c")]
)
def test_an_error_has_its_line(name, text):
    content = parse(text, name)
    assert (bool(content.error), content.line, content.documents) == (True, 3, ())


@pytest.mark.parametrize("name", ["yaml", "json", "toml"])
def test_endless_nesting_is_an_error(name):
    assert parse("a = " * (name == "toml") + "[" * 100_000 if name != "yaml" else "[" * 999, name).error


def test_a_secret_is_decoded_and_string_data_wins():
    encoded = base64.b64encode(b"old").decode()
    data = {"a": encoded, "b": encoded, "binary": "/w==", "broken": "!", "null": None}
    found = files("Secret", data=data, stringData={"b": "new"})
    assert [(file.path, file.text) for file in found] == [
        (("data", "a"), "old"),
        (("stringData", "b"), "new"),
    ]


def test_a_typed_document_is_found_under_any_key():
    data = {"kubelet": "kind: K", "json": '{"kind":"J"}', "script": "echo kind: x", "b.yaml": "a: 1"}
    kinds = [
        [document["kind"] for document in file.typed_documents] for file in files("ConfigMap", data=data)
    ]
    assert kinds == [["K"], ["J"], [], []]


@pytest.mark.parametrize(
    ("source", "mount", "locations"),
    [
        ("configMap: {name: c}", "mountPath: /etc/", ["/etc/a.yaml"]),
        ("configMap: {name: c}", "mountPath: /x.yaml, subPath: a.yaml", ["/x.yaml"]),
        ("configMap: {name: c}", "mountPath: /x.yaml, subPath: a", []),
        ("configMap: {name: c, items: [{key: a.yaml, path: d/b}]}", "mountPath: /e, subPath: d", ["/e/b"]),
        ("configMap: {name: c, items: [{key: other, path: a.yaml}]}", "mountPath: /e", []),
        ("projected: {sources: [{configMap: {name: c}}]}", "mountPath: /e", ["/e/a.yaml"]),
        ("secret: {secretName: c}", "mountPath: /e", []),
    ],
)
def test_where_a_container_sees_a_file(source, mount, locations):
    objects = release(f"""
        {{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {{a.yaml: ""}}}}
        ---
        apiVersion: v1
        kind: Pod
        spec:
          volumes: [{{name: v, {source}}}]
          containers: [{{name: idle}}, {{name: app, volumeMounts: [{{name: v, {mount}}}]}}]
    """)
    [file] = embedded_files(objects)
    assert [mount.location for mount in mounts_of(file, objects)] == locations


DATA = st.recursive(
    st.integers(-99, 99) | st.booleans() | st.text("abc :#-\n"),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("abc"), inner),
    max_leaves=8,
)


@given(DATA)
def test_data_reads_back_from_json_and_yaml(value):
    assert parse(json.dumps(value), "json").documents == (value,)
    assert parse(yaml.safe_dump(value), "yaml").documents == (value,)


@given(st.text("a1 :=-[]{}\"'\n&*!"), st.sampled_from(["yaml", "json", "toml"]))
def test_any_text_gives_documents_or_an_error(text, name):
    content = parse(text, name)
    assert not (content.documents and content.error)
