import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat.yaml import load
from harness.snapshot.changes import change_lines
from harness.snapshot.fields import field_changes
from harness.snapshot.objects import compare_objects
from harness.snapshot.serializer import canonical_json


def changes(old, new):
    return [tuple(change) for change in field_changes(load(old), load(new))]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a: {b: 1, c: 2}", "a: {c: 2, b: 1}", []),
        ("a: 1", "a: true", [("a", "1", "true")]),
        ("a: 1", "a: '1'", [("a", "1", '"1"')]),
        ("a: [1, {b: 1}]", "a: [1, {b: true}]", [("a[1]", "b: 1", "b: true")]),
        (
            "{__a: 1, b: null}",
            "{__a: 2, c: null}",
            [("__a", "1", "2"), ("b", "null", None), ("c", None, "null")],
        ),
        ("a: {x/y: 1}", "a: {}", [("a[x/y]", "1", None)]),
        (
            "env: [{name: A, value: a}, {name: B, value: b}]",
            "env: [{name: NEW}, {name: A, value: a}, {name: B, value: c}]",
            [("env[NEW]", None, "name: NEW"), ("env[B].value", "b", "c")],
        ),
        ("env: [{name: A}, {name: B}]", "env: [{name: B}, {name: A}]", [("env (order)", "A\nB", "B\nA")]),
        ("ports: [{name: a, port: 80}]", "ports: [{name: b, port: 80}]", [("ports[80].name", "a", "b")]),
        ("ports: [{name: a, port: 80}]", "ports: [{name: a, port: 81}]", [("ports[a].port", "80", "81")]),
        (
            "volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]",
            "volumeMounts: [{name: v, mountPath: /a}, {name: w, mountPath: /b}]",
            [("volumeMounts[/b].name", "v", "w")],
        ),
        (
            "args: [run, --a=1, --b, '2']",
            "args: [run, --new, --a=1, --b, '3']",
            [("args[--new]", None, "--new"), ("args[--b]", "--b 2", "--b 3")],
        ),
        ("args: [--a, b]", "args: [--a b]", [("args[--a]", "--a b", '"--a b"')]),
        ('args: [-c, "x\\ny"]', 'args: [-c, "x\\nz"]', [("args[-c]", "-c\nx\ny", "-c\nx\nz")]),
        ("rules: [{v: [a]}]", "rules: [{v: [b]}, {v: [a]}]", [("rules[0]", None, "v:\n  - b")]),
        ('c.yaml: "a: {b: 1}\\nc: 2"', 'c.yaml: "c: 2\\na: {b: 3}"', [("[c.yaml] > a.b", "1", "3")]),
        ('c: \'{"a": 1, "b": 1}\'', 'c: \'{"a": 2, "b": 1}\'', [("c > a", "1", "2")]),
        ('c.yaml: "a: 1 # x\\n"', 'c.yaml: "a: 2 # y\\n"', [("[c.yaml]", "a: 1 # x", "a: 2 # y")]),
    ],
)
def test_each_change_is_named_by_what_identifies_it(old, new, expected):
    assert changes(old, new) == expected


def test_a_long_text_shows_only_the_lines_around_each_change():
    old = "\n".join(f"line {n}" for n in range(100))
    new = old.replace("line 10\n", "").replace("line 80", "eighty")
    first, second = field_changes({"a": old}, {"a": new})
    assert list(change_lines([first])) == [
        "@@ a",
        "  line 8",
        "  line 9",
        "- line 10",
        "  line 11",
        "  line 12",
    ]
    assert [line for line in change_lines([second]) if line[0] in "+-"] == ["- line 80", "+ eighty"]


words = st.sampled_from(
    ["--a", "--a=1", "--b", "x", "y", "x y", "", "x\n", "a: 1", "a:  1", "{}", "{ }", 1, True]
)
keys = st.sampled_from(["args", "name", "ports", "port", "c.yaml"])
values = st.recursive(
    words, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner), max_leaves=6
)


@given(keys, values, values)
def test_values_that_differ_never_pass_as_equal(key, old, new):
    found = list(field_changes({key: old}, {key: new}))
    assert bool(found) == (canonical_json(old) != canonical_json(new))
    assert all(change.before != change.after for change in found)


def thing(name, kind="Service", api="v1", **spec):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, "labels": {"a": "b"}}, "spec": spec}


def outline(old, new):
    return [(change.status, [field.path for field in change.changes]) for change in compare_objects(old, new)]


def test_a_new_api_group_is_one_change():
    old, new = thing("a", "Ingress", "extensions/v1beta1"), thing("a", "Ingress", "networking.k8s.io/v1")
    assert outline([old], [new]) == [("changed", ["apiVersion"])]


def test_a_rename_is_one_change_but_an_unlike_object_is_no_rename():
    old = thing("one", port=1, app="one-app")
    assert outline([old], [thing("two", port=1, app="two-app")]) == [
        ("renamed", ["metadata.name", "spec.app"])
    ]
    assert outline([old], [thing("two", port=2, app="else")]) == [("removed", [""]), ("added", [""])]


def test_crds_come_last():
    found = compare_objects([], [thing("a", "CustomResourceDefinition"), thing("a", "Deployment")])
    assert [change.ref.kind for change in found] == ["Deployment", "CustomResourceDefinition"]


def test_deepdiff_is_imported_only_when_two_objects_differ():
    program = (
        "import sys; from harness.snapshot.objects import compare_objects\n"
        "for number in 1, 2: compare_objects([{'a': 1}], [{'a': number}]); print('deepdiff' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "True"]
