"""The tree of subcharts, held to the real Helm."""

import json
import re
import subprocess

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from harness.chart.loader import load_source
from harness.chart.tree import chart_tree, enabled_tree, final_values, without_null_keys
from harness.model.paths import dig


def chart(name, values=None, dependencies=None, subcharts=(), version="1.0.0"):
    metadata = {"apiVersion": "v2", "name": name, "version": version, "dependencies": dependencies}
    files = {
        "Chart.yaml": json.dumps(metadata),
        "values.yaml": json.dumps(values or {}),
        "templates/seen.yaml": "seen: {{ toJson .Values }}",
    }
    for index, subchart in enumerate(subcharts):
        files |= {f"charts/folder{index}/{file}": text for file, text in subchart.items()}
    return files


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return load_source(folder, "web")


def assert_same_as_helm(helm, folder, files, values):
    source = written(folder, files)
    command = [helm, "template", folder, "--values=-"]
    done = subprocess.run(command, input=json.dumps(values), capture_output=True, text=True, check=True)
    seen = re.findall(r"# Source: (.*)/templates/seen.yaml\nseen: (.*)", done.stdout)
    tree = enabled_tree(source, values)
    final = final_values(tree, values)
    assert {node.name: dig(final, *node.scope) for node in tree.walk()} == {
        path.rpartition("/")[2]: without_null_keys(json.loads(text)) for path, text in seen
    }
    found = [tree.find_file(f"{path}/templates/seen.yaml")[0].label for path, _ in seen]
    assert sorted(found) == sorted(node.source.label for node in tree.walk())


def some(**keys):
    return st.fixed_dictionaries({}, optional=keys)


def values_for(*keys):
    switch = st.sampled_from([True, False, False, "false"])
    own = {
        "enabled": switch,
        "size": st.integers(1, 9),
        "tags": some(front=switch, back=switch),
        "global": some(enabled=st.booleans(), zone=some(a=st.integers(1, 9), b=st.integers(1, 9))),
        "exports": some(shared=some(size=st.integers(1, 9), extra=st.integers(1, 9))),
    }
    return some(**own, **{key: values_for(*keys[1:]) for key in (keys[0] if keys else ())})


def dependency(name, key):
    conditions = [f"{key}.enabled", f"{key}.enabled,global.enabled", f"no.such, {key}.enabled", "enabled"]
    return st.fixed_dictionaries(
        {"name": st.just(name), "version": st.sampled_from(["1.0.0", "1.x", "^1", "2.0.0"])}
        | ({"alias": st.just(key)} if key != name else {}),
        optional={
            "condition": st.sampled_from(conditions),
            "tags": st.lists(st.sampled_from(["front", "back"]), max_size=2),
            "import-values": st.just(["shared", {"child": "exports.shared", "parent": "from.below"}]),
        },
    )


def dependencies(name, *choices):
    return st.one_of(st.tuples(*(dependency(name, key) for key in keys)) for keys in (*choices, [name], []))


@settings(max_examples=30, phases=[Phase.generate])  # Shrinking would run Helm for minutes.
@given(
    top=st.tuples(values_for(("db", "store"), ("disk", "volume")), dependencies("db", ["store"])),
    # Only the lowest chart is used twice: Helm 3 mixes up the subcharts of one that is.
    middle=st.tuples(values_for(("disk", "volume")), dependencies("disk", ["volume"], ["volume", "disk"])),
    bottom=values_for(),
    values=values_for(("db", "store"), ("disk", "volume")),
)
@pytest.mark.parametrize("major", ["helm3", "helm4"])
def test_helm_renders_the_same_subcharts_with_the_same_values(
    helm3, helm4, tmp_path_factory, major, top, middle, bottom, values
):
    files = chart("web", *top, [chart("db", *middle, [chart("disk", bottom)])])
    assert_same_as_helm(helm3 if major == "helm3" else helm4, tmp_path_factory.mktemp("web"), files, values)


@pytest.mark.parametrize(
    ("entries", "values"),
    [
        ([{"name": "db", "version": "1.x", "condition": "db.enabled"}], {"db": {"enabled": None}}),
        ([{"name": "db", "version": "1.x", "condition": "db.enabled"}], {"db": {"size": None}}),
        ([{"name": "db", "version": "1.x"}], {"db": {"size": None}}),
        ([{"name": "db", "condition": "db.enabled"}], {}),
        ([{"name": "db", "alias": "store"}], {}),
    ],
)
def test_nulls_and_dependencies_without_a_version(each_helm, tmp_path, entries, values):
    files = chart("web", {}, entries, [chart("db", {"enabled": False, "size": 1})])
    assert_same_as_helm(each_helm, tmp_path, files, values)


def test_no_condition_counts_below_a_chart_without_dependencies(each_helm, tmp_path):
    entries = [{"name": "disk", "version": "1.x", "alias": "volume", "condition": "volume.enabled"}]
    middle = chart("db", {"volume": {"enabled": False}}, entries, [chart("disk")])
    assert_same_as_helm(each_helm, tmp_path, chart("web", subcharts=[middle]), {})


def test_a_file_is_found_in_the_version_that_its_alias_names(tmp_path):
    entries = [
        {"name": "db", "version": "1.x", "alias": "old", "condition": "old.enabled"},
        {"name": "db", "version": "2.x", "alias": "new"},
    ]
    subcharts = [chart("db"), chart("db", version="2.0.0")]
    tree = chart_tree(written(tmp_path, chart("web", {"old": {"enabled": False}}, entries, subcharts)))
    assert [node.scope for node in tree.walk()] == [(), ("old",), ("new",)]
    source, name = tree.find_file("web/charts/new/templates/seen.yaml")
    assert source.label_of(name) == "web/charts/folder1/templates/seen.yaml"
    assert tree.find_file("web/templates/seen.yaml") == (tree.source, "templates/seen.yaml")


@pytest.mark.parametrize(
    ("setting", "served"),
    [
        ("a=b", True),
        ("store.enabled=false", False),
        ("tags.data=false", False),
        ("store.disk.on=false", False),
    ],
)
def test_only_the_crds_of_enabled_subcharts_are_served(workspace, setting, served):
    spec = {"group": "x.io", "names": {"kind": "Disk", "plural": "disks"}, "scope": "Cluster"}
    spec["versions"] = [{"name": "v1", "served": True, "storage": True}]
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    disk = chart("disk") | {"crds/disk.yaml": json.dumps(crd | {"metadata": {"name": "disks.x.io"}})}
    db = chart("db", {}, [{"name": "disk", "version": "1.x", "condition": "disk.on"}], [disk])
    entry = {"name": "db", "version": "1.x", "alias": "store", "condition": "store.enabled", "tags": ["data"]}
    files = chart("web", {}, [entry], [db])
    files = {name: text for name, text in files.items() if not name.endswith("seen.yaml")}
    name = 'has-{{ .Capabilities.APIVersions.Has "x.io/v1" }}'
    files["templates/a.yaml"] = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}"
    written(workspace.folder / "web", files)
    assert f"has-{json.dumps(served)}" in workspace.run("render", "web", f"--set={setting}")[1]
