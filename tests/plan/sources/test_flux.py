import pytest

from harness.model import ChartReference
from tests.plan.sources.samples import (
    APP,
    FLAGS,
    HELM_RELEASE,
    REPOSITORY,
    flux_kustomization,
    planned,
    summary,
    values_of,
)

OCI = """
apiVersion: source.toolkit.fluxcd.io/v1beta2
kind: OCIRepository
metadata: {name: app}
spec: {url: "oci://registry.example.com/charts/app", ref: {%s}}
"""
BY_REFERENCE = "apiVersion: helm.toolkit.fluxcd.io/v2beta2\nkind: HelmRelease\nmetadata: {name: web}\nspec: {chartRef: {kind: OCIRepository, name: app}}"
SEALED = "apiVersion: v1\nkind: Secret\nmetadata: {name: sealed}\nstringData: {values.yaml: 'ENC[AES256_GCM,data:x]'}\nsops: {}"


@pytest.fixture
def flux(deploying):
    deploying.write("sources/charts.yaml", REPOSITORY)
    return deploying


def test_a_finding_is_at_the_users_own_line_and_its_command_shows_it_again(flux):
    flux.write("apps/web.yaml", HELM_RELEASE + "  values:\n    host: *name\n    port: 70000\n")
    report = flux.report("check", *FLAGS)
    [finding] = report["findings"]
    assert (finding["file"], finding["line"], finding["cases"]) == ("apps/web.yaml", 13, ["web[flux-1.34]"])
    assert finding["details"] == "in the chart: app 1.0.0/templates/service.yaml:9"
    assert finding["reproduce"].startswith("helm-harness check 'apps/web.yaml#web' --case flux")
    for path in "apps/web.yaml#web", "apps/web.yaml", "apps":
        assert summary(flux.report("check", path, *FLAGS)) == summary(report)
    flux.edit("apps/web.yaml", "70000", "7000")
    assert flux.report("check", *FLAGS)["findings"] == []


def test_the_charts_own_warnings_are_folded_and_the_users_are_not(flux):
    twice = APP["templates/service.yaml"].replace("spec:", "spec:\n          type: ExternalName")
    flux.write("../mirror/app-1.0.0/templates/service.yaml", twice)
    flux.write("web.yaml", HELM_RELEASE + "  values:\n    hots: a\n")
    report = flux.report("check", *FLAGS)
    assert summary(report) == [("lint/unknown-value", "web.yaml", 12)]
    assert report["summary"]["silenced"] == 1 and "folded away" in report["notes"][0]


def test_a_chart_that_cannot_be_had_is_a_finding_at_its_version(flux):
    flux.write("web.yaml", HELM_RELEASE.replace("1.0.0", "9.0.0"))
    assert summary(flux.report("check", *FLAGS)) == [("render/missing-dependency", "web.yaml", 9)]


@pytest.mark.parametrize(("ref", "version"), [("tag: 1.0.0_x", "1.0.0+x"), ("semver: 1.x", "1.x"), ("", "")])
def test_an_oci_repository_names_the_chart(flux, ref, version):
    flux.write("a/web.yaml", BY_REFERENCE)
    flux.write("elsewhere/deep/app.yaml", OCI % ref)
    [case] = planned().cases
    assert case.chart.origin == ChartReference("app", "oci://registry.example.com/charts", version)


@pytest.mark.parametrize(
    ("spec", "name", "namespace"),
    [
        ("", "web", "default"),
        ("  targetNamespace: shop", "shop-web", "shop"),
        ("  targetNamespace: shop\n  releaseName: own", "own", "shop"),
    ],
)
def test_the_release_is_named_as_flux_names_it(flux, spec, name, namespace):
    flux.write("web.yaml", HELM_RELEASE + spec)
    [case] = planned().cases
    assert (case.release_name, case.namespace) == (name, namespace)


def test_a_chart_of_this_repository_gets_the_release_as_a_case(flux):
    flux.chart("charts/app", APP)
    from_git = HELM_RELEASE.replace("HelmRepository", "GitRepository")
    flux.write("web.yaml", from_git.replace("chart: app", "chart: ./charts/app") + "  values: {port: 81}")
    flux.write("other.yaml", from_git.replace("web", "other").replace("chart: app", "chart: deploy/other"))
    plan = planned()
    assert [(case.variant, values_of(case)) for case in plan.cases] == [
        ("defaults", {}),
        ("flux/web", {"port": 81}),
    ]
    assert [(each.id, "not this repository" in each.reason) for each in plan.skipped] == [("other", True)]


def test_schema_validation_can_be_switched_off(flux):
    flux.write("web.yaml", HELM_RELEASE + "  values: {port: '80'}\n")
    assert summary(flux.report("check", *FLAGS)) == [("render/values-refused", "web.yaml", 9)]
    flux.edit("web.yaml", "  values", "  install: {disableSchemaValidation: true}\n  values")
    assert flux.report("check", *FLAGS)["findings"] == []


def test_overlays_generators_and_a_parents_patches_go_through_kustomize(flux):
    flux.write(
        "base/web.yaml",
        HELM_RELEASE + "  valuesFrom: [{kind: ConfigMap, name: settings}]\n  values: {spare: 2}",
    )
    flux.write("base/settings.yaml", "# ours\nport: 70000\nspare: 3")
    generator = "configMapGenerator: [{name: settings, files: [values.yaml=settings.yaml]}]"
    flux.write(
        "base/kustomization.yaml",
        f"resources: [web.yaml]\n{generator}\ngeneratorOptions: {{disableNameSuffixHash: true}}",
    )
    flux.write(
        "prod/patch.yaml",
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec: {values: {port: 443}}",
    )
    flux.write(
        "prod/kustomization.yaml", "resources: [../base]\nnamespace: prod\npatches: [{path: patch.yaml}]"
    )
    flux.write("test/kustomization.yaml", "resources: [../base]")
    patch = "{target: {kind: HelmRelease}, patch: '- {op: add, path: /spec/releaseName, value: patched}'}"
    flux.write(
        "cluster/test.yaml",
        flux_kustomization("test", "./test", f"targetNamespace: test, patches: [{patch}]"),
    )
    found = {case.namespace: (case.release_name, values_of(case)) for case in planned().cases}
    assert found == {
        "prod": ("web", {"port": 443, "spare": 2}),
        "test": ("patched", {"port": 70000, "spare": 2}),
    }
    [error] = (each for each in flux.report("check", *FLAGS)["findings"] if each["severity"] == "error")
    assert (error["file"], error["line"], error["chart"]) == (
        "base/settings.yaml",
        2,
        "test/kustomization.yaml#web",
    )


@pytest.mark.parametrize("name", ["https://127.0.0.1:1/base.yaml", "../../outside.yaml", "/etc/hostname"])
def test_kustomize_gets_nothing_from_outside_the_repository(flux, name):
    flux.write("../outside.yaml", "a: b")
    flux.write("a/web.yaml", HELM_RELEASE)
    flux.write(
        "a/kustomization.yaml", f"resources: [web.yaml]\nconfigMapGenerator: [{{name: x, files: ['{name}']}}]"
    )
    plan = planned()
    assert len(plan.cases) == 1 and f"names {name}, which is not in the repository" in plan.notes[0]


def test_known_variables_are_filled_in_and_unknown_ones_cause_no_error(flux):
    flux.write(
        "a/web.yaml", HELM_RELEASE + "  values:\n    port: ${PORT}\n    host: ${NAME:=www}.${DOMAIN}\n"
    )
    flux.write("ks.yaml", flux_kustomization("a", "a", "postBuild: {substitute: {PORT: '81'}}"))
    assert values_of(planned().cases[0]) == {"port": 81, "host": "www.unresolved-domain"}
    report = flux.report("check", *FLAGS)
    assert report["findings"] == [] and report["notes"] == [
        "${DOMAIN} is not known, so a stand-in takes its place."
    ]

    flux.edit("ks.yaml", "PORT", "OTHER")
    report = flux.report("check", *FLAGS)
    assert report["findings"] == [] and "stand-ins for ${PORT}" in report["skipped"][0]["reason"]
    flux.write("../mirror/app-1.0.0/values.schema.json", "{}")
    report = flux.report("check", *FLAGS)
    assert (report["findings"], report["summary"]["objects"]) == ([], 1)


def test_an_encrypted_secret_is_said_and_makes_no_error(flux):
    flux.write("secret.yaml", SEALED)
    flux.write(
        "web.yaml", HELM_RELEASE + "  valuesFrom: [{kind: Secret, name: sealed}]\n  values: {port: 70000}"
    )
    report = flux.report("check", *FLAGS)
    assert [found["severity"] for found in report["findings"]] == ["warning"]
    assert report["notes"] == ["web[flux-1.34] is checked without the values of Secret/sealed."]


def test_values_from_apply_in_order_and_a_target_path_last(flux):
    data = "data: {values.yaml: 'port: 1', second: 'port: 2', host: from.example.com}"
    flux.write("settings.yaml", f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: s}}\n{data}")
    references = "[{kind: ConfigMap, name: s, valuesKey: host, targetPath: host}, {kind: ConfigMap, name: s}, {kind: ConfigMap, name: s, valuesKey: second}, {kind: Secret, name: gone, optional: true}]"
    flux.write(
        "web.yaml", HELM_RELEASE + f"  valuesFrom: {references}\n  values: {{host: inline.example.com}}"
    )
    [case] = planned().cases
    assert (values_of(case), case.declaration.missing) == ({"port": 2, "host": "from.example.com"}, ())


def test_post_renderers_are_applied_before_the_checks(flux):
    patch = "{target: {kind: Service}, patch: '- {op: replace, path: /spec/ports/0/port, value: 81}'}"
    flux.write(
        "web.yaml",
        HELM_RELEASE
        + f"  values: {{port: 70000}}\n  postRenderers: [{{kustomize: {{patches: [{patch}]}} }}]",
    )
    assert [found for found in flux.report("check", *FLAGS)["findings"] if found["severity"] == "error"] == []
    flux.edit("web.yaml", "/spec/ports/0/port", "/spec/no/such")
    assert summary(flux.report("check", *FLAGS)) == [("render/failed", "web.yaml", 9)]


def test_a_file_that_is_not_text_is_named(flux):
    flux.write("good.yaml", HELM_RELEASE)
    assert not any("Not searched" in note for note in flux.report("check")["notes"])
    (flux.folder / "old.yaml").write_bytes(f"# caf\xe9\n{HELM_RELEASE}".encode("latin-1"))
    note = "Not searched for releases: old.yaml:1: this is not UTF-8 or UTF-16 text: save it as UTF-8."
    assert note in flux.report("check")["notes"]


def test_a_broken_file_is_a_finding_and_a_template_is_skipped(flux):
    flux.write("broken.yaml", HELM_RELEASE + "  values:\n    a: b: c\n")
    flux.write("template.yaml", HELM_RELEASE + "{% if x %}\n")
    report = flux.report("check", *FLAGS)
    assert summary(report) == [("render/bad-values-file", "broken.yaml", 12)]
    assert [each["id"] for each in report["skipped"]] == ["template"]


def test_an_existing_config_has_to_ask_for_releases(flux):
    flux.chart("own", APP | {"values-prod.yaml": "port: 81"})
    flux.write("web.yaml", HELM_RELEASE)
    flux.write("harness.yaml", "kube-versions: [1.34]")
    assert [case.id for case in planned().cases] == ["own[defaults-1.34]"]
    flux.write("harness.yaml", "kube-versions: [1.34]\nsources: [environments, flux]")
    assert [case.id for case in planned().cases] == ["own[defaults-1.34]", "own[prod-1.34]", "web[flux-1.34]"]


def test_a_bump_runs_only_the_release_that_it_touches(flux):
    flux.write(
        "web.yaml", f"{HELM_RELEASE}---\n{HELM_RELEASE.replace('web', 'other').replace('1.0.0', '9.0.0')}"
    )
    flux.commit()
    flux.edit("web.yaml", "1.0.0", "1.1.0")
    flux.edit("../mirror/app-1.1.0/templates/service.yaml", "- port", "- name: http\n      port")
    report = flux.report("diff", "--base=HEAD", *FLAGS)
    assert report["findings"] == []
    assert [[case["status"] for case in chart["cases"]] for chart in report["charts"]] == [
        ["changed"],
        ["unchanged"],
    ]
