import io

import pytest

GOOD = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
PATCH = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {replicas: 2}}"
KUSTOMIZATION = """
resources: [good.yaml]
patches: [{path: patches/replicas.yaml}, {path: operations.yaml}]
configMapGenerator: [{name: a, files: [key=settings.json]}]
"""
OTHERS = {
    "kustomization.yaml": KUSTOMIZATION,
    "patches/replicas.yaml": PATCH,
    "operations.yaml": "- {op: remove, path: /a}",
    "settings.json": '{"kind": "x"}',
    "helmfile.yaml": "releases: [{name: {{ .Values.a }}}]",
    "values/prod.yaml": "replicas: 2",
    "chart/Chart.yaml": "apiVersion: v2\nname: a",
    "chart/templates/a.yaml": "{{ if .Values.a }}",
    "labels.yaml": "{apiVersion: builtin, kind: LabelTransformer}",
}


@pytest.fixture
def overlay(workspace):
    for name, text in {"good.yaml": GOOD, **OTHERS}.items():
        workspace.write(f"d/{name}", text)
    return workspace


def test_a_folder_is_validated_without_the_files_of_tools(overlay):
    report = overlay.report("validate", "d")
    assert (report["findings"], report["summary"]["objects"]) == ([], 1)
    assert [name for name in OTHERS if f"d/{name}" not in report["notes"][0]] == []


def test_named_files_are_passed_over_too(overlay):
    report = overlay.report("validate", "d/good.yaml", "d/kustomization.yaml", "d/patches/replicas.yaml")
    assert (report["findings"], len(report["notes"])) == ([], 2)


@pytest.mark.parametrize(
    ("name", "text", "argument"),
    [
        ("unlisted.yaml", PATCH, "d"),
        ("headless.yaml", "metadata: {name: a}", "d"),
        ("broken.yaml", "a: [", "d"),
        ("chart/crds/a.yaml", PATCH, "d"),
        ("data.yaml", "replicas: 2", "d/data.yaml"),
    ],
)
def test_a_faulty_manifest_is_not_taken_for_a_tool_file(overlay, name, text, argument):
    overlay.write(f"d/{name}", text)
    assert {each["file"] for each in overlay.report("validate", argument)["findings"]} == {f"d/{name}"}


def test_a_pipe_may_hold_a_kustomization_but_that_of_flux_is_an_object(workspace, monkeypatch):
    groups = "kustomize.config.k8s.io/v1beta1", "kustomize.toolkit.fluxcd.io/v1"
    documents = [f"{{apiVersion: {each}, kind: Kustomization, metadata: {{name: a}}}}" for each in groups]
    text = "\n---\n# Source: a/templates/a.yaml\n".join([GOOD, *documents])
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    report = workspace.report("validate", "-")
    assert (report["findings"], report["summary"]["objects"], len(report["notes"])) == ([], 2, 1)
