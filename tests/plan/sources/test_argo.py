import pytest

from harness.model import ChartReference
from harness.model.deployer import Tool
from tests.plan.sources.samples import APP, APPLICATION, FLAGS, planned, summary, values_of

SEVERAL = """apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s}
spec:
  sources:
    - {repoURL: registry.example.com/charts, chart: %s, targetRevision: 1.0.0, helm: {valueFiles: [%s]}}
    - {repoURL: "https://git.example.com/this", ref: values}
"""
SET = """apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all}
spec:
  generators: [%s]
  template:
    metadata: {name: '%s'}
    spec:
      source: {repoURL: "https://git.example.com/this", path: '%s', helm: {parameters: [{name: host, value: '%s'}]}}
"""
PARENT = """apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  source:
    path: app
    helm:
      parameters: [{name: host, value: {{ required "give a host" .Values.host }} }]
      valueFiles: [values.yaml, values-{{ .Values.name }}.yaml]
"""


@pytest.mark.parametrize("key", ["values: |", "valuesObject:"])
def test_inline_values_keep_their_lines(deploying, key):
    deploying.write(
        "web.yaml",
        APPLICATION + f"    helm:\n      {key}\n        host: a\n        port: 70000\n  project: x\n",
    )
    report = deploying.report("check", *FLAGS)
    assert [(file, line) for _, file, line in summary(report)] == [("web.yaml", 13)]
    assert report["findings"][0]["object"]["namespace"] == "shop"


def test_files_then_inline_values_then_parameters_apply(deploying):
    deploying.chart("app", APP | {"prod.yaml": "a: file\nb: file\nc: file"})
    helm = "{releaseName: own, valueFiles: [values.yaml, prod.yaml], values: 'b: text', valuesObject: {b: object, c: object}, parameters: [{name: c, value: 'x,y'}, {name: d, value: '1', forceString: true}, {name: e, value: '1'}]}"
    deploying.write("web.yaml", APPLICATION.replace("chart: app", "path: app") + f"    helm: {helm}")
    case = planned().cases[-1]
    assert (case.variant, case.release_name, case.deployer.tool) == ("argo/web", "own", Tool.ARGO)
    assert values_of(case) == {"a": "file", "b": "object", "c": "x,y", "d": "1", "e": 1}


def test_a_file_that_several_charts_share_has_no_unknown_values(deploying):
    deploying.chart("../mirror/db", APP)
    deploying.write("values/common.yaml", "onlyForDb: 1")
    deploying.write("values/web.yaml", "hots: a")
    deploying.write(
        "web.yaml", SEVERAL % ("web", "app", "$values/values/common.yaml, $values/values/web.yaml")
    )
    deploying.write("db.yaml", SEVERAL % ("db", "db", "$values/values/common.yaml"))
    assert planned().cases[0].chart.origin == ChartReference(
        "db", "oci://registry.example.com/charts", "1.0.0"
    )
    assert summary(deploying.report("check", *FLAGS)) == [("lint/unknown-value", "values/web.yaml", 1)]


def test_what_is_not_a_chart_here_is_left_out_or_skipped(deploying):
    deploying.write("web.yaml", APPLICATION)
    deploying.write("plain/map.yaml", "a: b")
    deploying.write("plain.yaml", APPLICATION.replace("web", "plain").replace("chart: app", "path: plain"))
    deploying.write(
        "far.yaml",
        APPLICATION.replace("web", "far").replace("chart: app", "path: far\n    helm: {releaseName: a}"),
    )
    plan = planned()
    assert [case.release_name for case in plan.cases] == ["web"]
    assert [(each.id, each.reason) for each in plan.skipped] == [
        ("far", "its chart far is in another git repository")
    ]


@pytest.mark.parametrize(
    ("generator", "name", "path", "host", "expected"),
    [
        (
            "{list: {elements: [{env: a}, {env: b}]}}",
            "web-{{env}}",
            "apps/one",
            "{{ env }}.com",
            {"web-a": "a.com", "web-b": "b.com"},
        ),
        (
            "{git: {directories: [{path: apps/*}, {path: apps/two, exclude: true}]}}",
            "{{path.basename}}",
            "{{path}}",
            "{{path[0]}}",
            {"one": "apps"},
        ),
        (
            "{git: {files: [{path: envs/*.json}]}}",
            "{{ .site.name }}",
            "apps/one",
            "{{ .path.filename }}",
            {"eu": "eu.json"},
        ),
        (
            "{matrix: {generators: [{list: {elements: [{env: a}]}}, {git: {directories: [{path: apps/*}]}}]}}",
            "{{.env}}-{{index .path.segments 1}}",
            "{{.path.path}}",
            "x",
            {"a-one": "x", "a-two": "x"},
        ),
    ],
)
def test_application_sets_are_expanded(deploying, generator, name, path, host, expected):
    deploying.chart("apps/one", APP)
    deploying.chart("apps/two", APP)
    deploying.write("envs/eu.json", '{"site": {"name": "eu"}}')
    deploying.write("set.yaml", SET % (generator, name, path, host))
    releases = [case for case in planned().cases if case.declaration]
    assert {case.release_name: values_of(case)["host"] for case in releases} == expected


@pytest.mark.parametrize(
    ("generator", "name", "reason"),
    [
        pytest.param(
            "{git: {directories: [{path: %s}]}}" % ("a" * 300),
            "a",
            f"its git generator's path {'a' * 300!r} is not supported",
            id="long path",
        ),
        ("{clusters: {}}", "{{name}}", "its clusters generator needs a cluster or a service"),
        (
            "{list: {elements: [{a: b}]}}",
            "{{ .a | upper }}",
            "{{ .a | upper }} in its template is not a plain parameter that is known",
        ),
    ],
)
def test_a_set_that_cannot_be_expanded_is_skipped_with_the_reason(deploying, generator, name, reason):
    deploying.chart("app", APP)
    deploying.write("set.yaml", SET % (generator, name, "app", "x"))
    assert [(each.id, each.reason) for each in planned().skipped] == [("all", reason)]


def test_applications_that_a_chart_renders_replace_the_bare_environments(deploying):
    environments = {"values-prod.yaml": "port: 443", "values-old.yaml": "port: 1"}
    deploying.chart("app", APP | environments | {"values.yaml": "port: 80\nhost: Not_Set"})
    deploying.chart(
        "root", {"templates/web.yaml": PARENT, "values-prod.yaml": "name: prod\nhost: shop.example.com"}
    )
    report = deploying.report("check", *FLAGS)
    assert report["findings"] == []
    assert [case["id"] for case in report["cases"]] == ["app[prod/web-1.34]", "root[prod-1.34]"]
    assert [each["id"] for each in report["skipped"]] == [
        "app[defaults-1.34]",
        "app[old-1.34]",
        "root[defaults-1.34]",
    ]
    assert "no release has these values, which give api/" in report["skipped"][0]["reason"]
    deploying.write("app/values-prod.yaml", "port: 70000")
    [finding] = deploying.report("check", "app", *FLAGS)["findings"]
    assert finding["cases"] == ["app[prod/web-1.34]"]


def test_an_umbrella_charts_environments_are_cases(deploying):
    metadata = "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: app, version: 1.x, repository: 'https://charts.example.com'}]"
    files = {
        "values-prod.yaml": "app:\n  port: 70000",
        "values.test.yml": "app: {port: 81}",
        "values-keys.yaml": "a: b\nsops: {}",
    }
    deploying.chart("shop", {"Chart.yaml": metadata} | files)
    report = deploying.report("check", *FLAGS)
    assert [case["id"][5:-6] for case in report["cases"]] == ["defaults", "keys", "prod", "test"]
    errors = [(each["file"], each["line"]) for each in report["findings"] if each["severity"] == "error"]
    assert errors == [("shop/values-prod.yaml", 2)]
    assert "shop[keys-1.34] is checked without the encrypted shop/values-keys.yaml." in report["notes"]


def test_objects_that_other_releases_may_make_give_no_error(deploying):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: other}\nspec: {containers: [{name: a, image: 'a:1', envFrom: [{configMapRef: {name: shared}}]}]}"
    deploying.chart("app", {"templates/pod.yaml": pod})
    assert "install/missing-object" in [rule for rule, *_ in summary(deploying.report("check", *FLAGS))]
    deploying.write("web.yaml", APPLICATION.replace("chart: app", "path: app"))
    report = deploying.report("check", *FLAGS)
    assert report["summary"]["errors"] == 0 and "ref/config-map" not in [rule for rule, *_ in summary(report)]
    assert "are taken to exist" in report["notes"][0]


def test_a_generated_release_that_lacks_a_value_is_skipped_and_other_failures_are_errors(deploying):
    deploying.chart("app", APP | {"values-prod.yaml": "", "templates/a.yaml": "# {{ .Values.cloud.region }}"})
    deploying.chart(
        "root", {"templates/web.yaml": PARENT, "values-prod.yaml": "name: prod\nhost: a.example.com"}
    )
    report = deploying.report("check", "app", "--case=prod/web", *FLAGS)
    assert report["findings"] == [] and "from outside the repository" in report["skipped"][0]["reason"]
    deploying.write("app/templates/a.yaml", "# {{ nothing }}")
    assert summary(deploying.report("check", "app", "--case=prod/web", *FLAGS)) == [
        ("render/template-error", "app/templates/a.yaml", 1)
    ]


@pytest.mark.parametrize(("options", "severity"), [("[]", "warning"), ("[ServerSideApply=true]", "error")])
def test_an_unknown_field_fails_only_server_side_apply(deploying, options, severity):
    deploying.chart(
        "app", {"templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dat: {}}"}
    )
    deploying.write(
        "web.yaml",
        APPLICATION.replace("chart: app", "path: app") + f"  syncPolicy: {{syncOptions: {options}}}",
    )
    [finding] = deploying.report("check", "--case=argo/web", *FLAGS)["findings"]
    assert (finding["rule"], finding["severity"]) == ("schema/unknown-field", severity)


def test_a_name_may_be_too_long_for_a_file(deploying):
    deploying.write("web.yaml", SEVERAL % ("a" * 300, "b" * 300, "values.yaml"))
    assert "a" * 300 in str(planned())
