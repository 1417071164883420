"""harness.testing, used through the plugin's own fixture."""

from collections.abc import Mapping

import pytest

from harness import testing
from tests.charts import settings_chart
from tests.support import write_chart

FILES = {
    "values.yaml": "replicas: 1\nlevel: info\nname: a",
    "ci/big.yaml": "replicas: 5\nlevel: warn\nname: b",
    "templates/all.yaml": """
        {{- if lt (int .Values.replicas) 0 }}{{ fail "replicas can't be negative" }}{{ end }}
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: {{ .Release.Name }}-web
          namespace: {{ .Release.Namespace }}
          labels: {app: {{ .Values.name }} }
          annotations:
            version: {{ .Capabilities.KubeVersion.Version }}
            monitored: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}"
        spec:
          replicas: {{ .Values.replicas }}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              initContainers: [{name: wait, image: "example.com/wait:1"}]
              containers:
                - name: web
                  image: example.com/web:1
                  args: ["--level={{ .Values.level }}", --quiet, "--agents=a,b", --agents=c, --feature-gates=X=false]
                  env:
                    - {name: HOST, value: db}
                    - {name: URL, value: "http://$(HOST)"}
                    - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        data:
          app.yaml: "log: {level: {{ .Values.level }} }"
          app.json: '{"port": 80}'
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        data: {password: {{ b64enc "open-sesame" }} }
        """,
}


@pytest.fixture
def web(tmp_path, monkeypatch, helm4):
    monkeypatch.setenv("HELM", str(helm4))
    return write_chart(tmp_path / "web", FILES)


def test_the_public_names_are_a_promise(helm_harness, web):
    def public(thing):
        return " ".join(
            name for name in dir(thing) if not name.startswith("_") and not hasattr(Mapping, name)
        )

    release = helm_harness.render(web)
    assert testing.__all__ == ["Container", "Finding", "Harness", "Object", "Problem", "Release", "rule"]
    assert public(helm_harness) == "assert_render_fails render"
    assert public(release) == (
        "assert_matches_snapshot assert_no_findings axes case chart cluster containers features find find_all "
        "findings kube_version name namespace notes objects revision"
    )
    assert public(release.objects[0]) == (
        "annotations api_version body config container containers file kind labels name namespace problem text"
    )
    assert public(release.containers[0]) == "body env feature_gates flag_items flags image name owner problem"


def test_values_apply_in_order(helm_harness, web):
    release = helm_harness.render(
        web, values_files=["ci/big.yaml"], values={"replicas": 2, "level": "error"}, set={"replicas": 3}
    )
    deployment = release.find("Deployment")
    assert deployment["spec"]["replicas"] == 3
    assert (deployment.container("web").flags["level"], deployment.labels) == ("error", {"app": "b"})
    assert helm_harness.render(web, set={"replicas": 2}).values == {
        "replicas": 2,
        "level": "info",
        "name": "a",
    }


def test_release_and_cluster(helm_harness, web):
    release = helm_harness.render(
        web,
        kube_version="1.20",
        cluster="enhanced",
        api_versions=["example.com/v1"],
        release_name="shop",
        namespace="east",
    )
    deployment = release.find("Deployment", "shop-*")
    assert deployment.annotations == {"version": "v1.20.0", "monitored": "true"}
    assert (deployment.api_version, deployment.name, deployment.namespace) == ("apps/v1", "shop-web", "east")
    assert deployment.file.endswith("web/templates/all.yaml")
    assert (release.chart, release.name, release.namespace, release.kube_version) == (
        "web",
        "shop",
        "east",
        (1, 20),
    )
    assert (release.cluster, release.features) == ("enhanced", ("qos-resource-manager",))


def test_containers(helm_harness, web):
    release = helm_harness.render(web)
    main, waiting = release.containers
    assert (waiting.name, waiting.image, waiting.owner.kind) == ("wait", "example.com/wait:1", "Deployment")
    assert main.flags == {"level": "info", "quiet": "", "agents": "c", "feature-gates": "X=false"}
    assert (main.flag_items("agents"), main.feature_gates) == (["a", "b", "c"], {"X": False})
    assert main.env == {"HOST": "db", "URL": "http://db", "NODE": None}
    assert dict(waiting) == {"name": "wait", "image": "example.com/wait:1"}
    assert release.find("Secret").containers == []


def test_embedded_config(helm_harness, web):
    release = helm_harness.render(web)
    assert release.find("ConfigMap").config("app.yaml") == {"log": {"level": "info"}}
    assert release.find("ConfigMap").config("app.json") == {"port": 80}
    assert release.find("Secret", "login").text("password") == "open-sesame"
    with pytest.raises(AssertionError, match=r"app\.yaml in ConfigMap/settings does not parse"):
        helm_harness.render(web, set={"level": "a}"}).find("ConfigMap").config("app.yaml")


def test_a_miss_lists_what_is_there(helm_harness, web):
    release = helm_harness.render(web)
    with pytest.raises(AssertionError, match=r"(?s)no Service/web in .*ConfigMap/settings.*Deployment/r-web"):
        release.find("Service", "web")
    with pytest.raises(AssertionError, match="2 matches for container in Deployment/r-web:\n  web\n  wait"):
        release.find("Deployment").container()
    with pytest.raises(AssertionError, match="no key pin in Secret/login, which has:\n  password"):
        release.find("Secret").text("pin")
    assert (release.find_all("Service"), len(release.find_all())) == ([], 3)


def test_changing_an_object_affects_no_other_test(helm_harness, web):
    helm_harness.render(web).find("Deployment")["spec"]["replicas"] = "many"
    assert helm_harness.render(web).find("Deployment")["spec"]["replicas"] == 1


def test_a_chart_that_the_test_edits_is_read_again(helm_harness, web):
    assert helm_harness.render(web).find("Deployment")["spec"]["replicas"] == 1
    (web / "values.yaml").write_text("replicas: 7")
    assert helm_harness.render(web).find("Deployment")["spec"]["replicas"] == 7


def test_a_render_that_must_fail(helm_harness, web):
    helm_harness.assert_render_fails(web, "can't be negative", set={"replicas": -1})
    with pytest.raises(AssertionError, match="but it succeeded"):
        helm_harness.assert_render_fails(web, "can't be negative")
    with pytest.raises(AssertionError, match=r"but it failed with: .*negative"):
        helm_harness.assert_render_fails(web, "too many", set={"replicas": -1})
    with pytest.raises(AssertionError, match=r"(?s)negative.*all\.yaml:1"):
        helm_harness.render(web, set={"replicas": -1})


def test_findings(helm_harness, web):
    helm_harness.render(web).assert_no_findings()
    release = helm_harness.render(web, set={"replicas": "many"})
    (found,) = release.findings
    assert (found.severity, found.object, found.path, found.line) == (
        "error",
        "Deployment/r-web",
        "spec.replicas",
        12,
    )
    with pytest.raises(AssertionError, match=f"error {found.rule}: "):
        release.assert_no_findings(fail_on="error")


def test_warnings_fail_unless_told_otherwise(helm_harness, web):
    release = helm_harness.render(web, set={"replicaz": 2})
    release.assert_no_findings(fail_on="error")
    with pytest.raises(AssertionError, match="warning lint/"):
        release.assert_no_findings()


def test_a_release_with_no_object_has_a_finding(helm_harness, web):
    empty = write_chart(web.parent / "empty", {"templates/a.yaml": ""})
    assert [found.rule for found in helm_harness.render(empty).findings] == ["render/empty"]


@pytest.mark.parametrize(
    ("settings", "kind", "message"),
    [
        ({"kube_version": 1.30}, TypeError, "must be a string"),
        ({"value": {}}, TypeError, "unknown setting 'value'"),
        ({"values_files": "ci/big.yaml"}, TypeError, "must be a list"),
        ({"kube_version": "1.3"}, AssertionError, "unknown Kubernetes version"),
        ({"set": {"a..b": 1}}, AssertionError, "is not a key"),
        ({"cluster": "enhance"}, AssertionError, "did you mean 'enhanced'"),
        ({"values_files": ["none.yaml"]}, AssertionError, "none.yaml"),
    ],
)
def test_bad_settings(helm_harness, web, settings, kind, message):
    with pytest.raises(kind, match=message):
        helm_harness.render(web, **settings)


def test_a_failure_shows_the_test_s_line_and_none_of_ours(workspace, run_pytest):
    settings_chart(workspace.folder / "web")
    tests = """
        def test_miss(helm_harness):
            helm_harness.render("web").find("Service")

        def test_no_chart(helm_harness):
            helm_harness.render("wbe")
        """
    workspace.write("test_web.py", tests)
    workspace.write("test_matrix.py", "def test_no_config(harness_release): pass")
    run = run_pytest("--continue-on-collection-errors")
    for expected in "ConfigMap/r-settings", "wbe: no such chart", "test_web.py:5", "needs a harness.yaml":
        assert expected in run.text
    assert "harness/" not in run.text and "HarnessError" not in run.text


def test_a_test_over_the_matrix(workspace, run_pytest):
    settings_chart(
        workspace.folder / "web", {"templates/guard.yaml": '{{ $_ := required "no level" .Values.level }}'}
    )
    settings_chart(workspace.folder / "db")
    config = """
        discover: [.]
        kube-versions: [1.30]
        charts:
          web:
            matrix:
              level: {low: {set: {level: low}}, high: {set: {level: wrong}}}
            cases:
              refused: {set: {level: null}, fails-with: no level}
        """
    tests = """
        import pytest

        @pytest.mark.harness_cases("web[*]")
        def test_level(harness_release):
            assert harness_release.find("ConfigMap")["data"]["level"] == harness_release.axes["level"]

        def test_all(harness_release, request):
            assert harness_release.case in request.node.name
        """
    workspace.write("harness.yaml", config)
    workspace.write("test_web.py", tests)
    verdicts = run_pytest("test_web.py").verdicts
    assert [name for name in verdicts if verdicts[name] != "passed"] == ["test_level[web[level=high-1.30]]"]
    assert len(verdicts) == 5
    workspace.edit("test_web.py", "web[*]", "wbe[*]")
    assert "no case matches 'wbe[*]'" in run_pytest("test_web.py").text


def test_an_unexpected_failure_is_shown_without_its_secret(helm_harness, tmp_path):
    write_chart(tmp_path / "db", {"templates/a.yaml": "{{ fail .Values.password }}"})
    with pytest.raises(AssertionError, match=r"it failed with: .*: <secret>$"):
        helm_harness.assert_render_fails(tmp_path / "db", "other", set={"password": "Zq7xZq7x"})


UPGRADED = {
    "templates/NOTES.txt": "{{ if .Release.IsUpgrade }}Upgraded{{ else }}Welcome{{ end }} {{ .Release.Revision }}",
    "templates/secret.yaml": """
        {{- $old := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
        apiVersion: v1
        kind: Secret
        metadata: {name: {{ .Release.Name }} }
        data:
          kept: {{ dig "data" "kept" (randAlpha 12 | b64enc) $old }}
        """,
}


def test_an_upgrade_sees_the_earlier_release(helm_harness, tmp_path):
    write_chart(tmp_path, UPGRADED)
    first = helm_harness.render(tmp_path, release_name="shop", namespace="prod")
    second = helm_harness.render(tmp_path, upgrade_from=first)
    third = helm_harness.render(tmp_path, upgrade_from=second)
    assert [each.notes for each in (first, second, third)] == ["Welcome 1", "Upgraded 2", "Upgraded 3"]
    assert third.find("Secret", "shop").text("kept") == first.find("Secret").text("kept")


def test_an_upgrade_draws_random_values_again(helm_harness, tmp_path):
    secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, immutable: true, data: {a: VALUE }}"
    write_chart(tmp_path, {"templates/a.yaml": secret.replace("VALUE", "{{ randAlpha 12 | b64enc }}")})
    upgrade = helm_harness.render(tmp_path, upgrade_from=helm_harness.render(tmp_path))
    assert [finding.rule for finding in upgrade.findings] == ["upgrade/immutable"]
