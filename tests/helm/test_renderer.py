import json
import pickle
import urllib.error
import urllib.request

import pytest

from harness.engine.options import Options
from harness.engine.session import open_session
from harness.engine.steps import Step
from harness.helm.endpoint import serving
from harness.helm.program import find_helm
from harness.helm.target import TargetCluster
from harness.model import Cluster, HarnessError, KubeVersion
from harness.plan.planner import make_plan
from harness.plan.selection import Selection
from tests.support import write_chart, write_files

CRD = """
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: %ss.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {plural: %ss, kind: %s}
      versions: [{name: v1, served: true, storage: true}]
"""


@pytest.fixture
def releases(tmp_path, monkeypatch, each_helm):
    monkeypatch.chdir(tmp_path)

    def render(files, *minors):
        write_chart(tmp_path / "c", files)
        plan = make_plan(Selection(kube_versions=tuple(map(KubeVersion, minors or [34]))))
        with open_session(plan, Options(cache=False)) as session:
            return [session.runner.run_case(case, Step.NONE).release for case in plan.cases]

    return render


@pytest.mark.parametrize(
    "test",
    [
        '.Capabilities.APIVersions.Has "policy/v1"',
        '.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget"',
        'has "policy/v1" .Capabilities.APIVersions',
        'semverCompare ">=1.21-0" .Capabilities.KubeVersion.Version',
        "ge (int .Capabilities.KubeVersion.Minor) 21",
    ],
)
def test_capabilities_answer_for_the_target_version(releases, test):
    template = f"apiVersion: policy/{{{{ if {test} }}}}v1{{{{ else }}}}v1beta1{{{{ end }}}}\nkind: PodDisruptionBudget"
    found = releases({"templates/pdb.yaml": template}, 19, 34)
    assert [release.manifests[0].api_version for release in found] == ["policy/v1beta1", "policy/v1"]


def test_lookup_and_crds_answer_for_the_declared_cluster(releases, tmp_path):
    cluster = {
        "harness.yaml": """
            clusters: {c: {crds: [crd.yaml], objects: [objects.yaml], api-versions: [x.io/v2/Thing]}}
            charts: {c: {cluster: c}}
        """,
        "crd.yaml": CRD % ("widget", "widget", "Widget"),
        "objects.yaml": """
            {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}
            ---
            {apiVersion: v1, kind: Namespace, metadata: {name: team}}
            ---
            {apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: team}}
        """,
    }
    write_files(tmp_path, cluster)
    template = """
        kind: Unknown
        secret: {{ (lookup "v1" "Secret" "default" "s").data.a }}
        elsewhere: {{ lookup "v1" "Secret" "team" "s" | toJson }}
        namespace: {{ (lookup "v1" "Namespace" "" "team").metadata.name }}
        widgets: {{ len (lookup "example.com/v1" "Widget" "" "").items }}
        has:
        {{- range list "example.com/v1/Widget" "example.com/v1/Own" "x.io/v2/Thing" "extensions/v1beta1" }}
          - {{ $.Capabilities.APIVersions.Has . }}
        {{- end }}
    """
    [release] = releases({"templates/a.yaml": template, "crds/own.yaml": CRD % ("own", "own", "Own")})
    assert release.of_kind("Unknown")[0].body == {
        "kind": "Unknown",
        "secret": "Yg==",
        "elsewhere": {},
        "namespace": "team",
        "widgets": 1,
        "has": [True, True, True, False],
    }


def test_crds_hooks_lists_and_aliased_subcharts_are_included(releases):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\ndependencies: [{name: db, alias: store, version: '*'}]",
        "crds/w.yaml": CRD % ("widget", "widget", "Widget"),
        "templates/hook.yaml": "kind: Job\nmetadata: {annotations: {helm.sh/hook: pre-install}}",
        "templates/list.yaml": "apiVersion: v1\nkind: List\nitems: [{kind: A}, {kind: B}]",
        "charts/folder/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0",
        "charts/folder/templates/a.yaml": "kind: Sub\ntext: |+\n  kept\n\n\n",
    }
    [release] = releases(files)
    assert [(manifest.kind, manifest.file) for manifest in release.manifests] == [
        ("Sub", "c/charts/folder/templates/a.yaml"),
        ("CustomResourceDefinition", "c/crds/w.yaml"),
        ("Job", "c/templates/hook.yaml"),
        ("A", "c/templates/list.yaml"),
        ("B", "c/templates/list.yaml"),
    ]
    assert release.manifests[0].body["text"] == "kept\n"


def test_the_user_s_cluster_and_proxy_are_never_used(releases, tmp_path, monkeypatch):
    (tmp_path / "kubeconfig").write_text("not: [yaml")
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
    monkeypatch.setenv("HELM_NAMESPACE", "mine")
    monkeypatch.setenv("HELM_KUBECONTEXT", "production")
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, "http://proxy.invalid")
    template = 'kind: A\nin: {{ .Release.Namespace }}\nfound: {{ len (lookup "v1" "Pod" "" "").items }}'
    assert releases({"templates/a.yaml": template})[0].manifests[0].body == {
        "kind": "A",
        "in": "default",
        "found": 0,
    }


def test_the_endpoint_answers_only_with_its_secret():
    get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with serving(TargetCluster(Cluster(KubeVersion(30)), "default")) as kubeconfig:
        url = json.loads(kubeconfig)["clusters"][0]["cluster"]["server"]
        assert json.load(get(f"{url}/version"))["minor"] == "30"
        with pytest.raises(urllib.error.HTTPError, match="404"):
            get(f"{url.rpartition('/')[0]}/version")
    with pytest.raises(urllib.error.HTTPError, match="404"):
        get(f"{url}/version")


def test_a_pinned_helm_wins_over_one_of_another_version(helm3, helm4, monkeypatch):
    monkeypatch.setenv("HELM", str(helm4))
    assert (find_helm().path, find_helm("4").path, find_helm("3").path) == (helm4, helm4, helm3)
    minor = ".".join(map(str, find_helm("3").numbers[:2]))
    assert find_helm(minor, offline=True).numbers == find_helm("3").numbers


def test_a_missing_helm_is_not_installed_offline(tmp_path, monkeypatch):
    monkeypatch.delenv("HELM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HELM_HARNESS_CACHE", str(tmp_path))
    with pytest.raises(HarnessError, match="--offline forbids"):
        find_helm(offline=True)
    monkeypatch.setenv("HELM", "/no/helm")
    with pytest.raises(HarnessError, match=r"\$HELM is '/no/helm'"):
        find_helm()


def test_a_chart_that_was_sent_to_a_worker_is_not_read_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_chart(tmp_path / "c", {"values.yaml": "a: 1"})
    plan, later = make_plan(Selection()), make_plan(Selection())
    chart = plan.cases[0].chart
    with open_session(plan, Options(cache=False)) as session:
        source = session.renderer.source(chart)
        (tmp_path / "c/values.yaml").write_text("a: 2")
        assert session.renderer.source(pickle.loads(pickle.dumps(chart))) is source
        assert session.renderer.source(later.cases[0].chart).values == {"a": 2}
