import pytest

from harness.testing import Harness, Release


def test_the_container(helm_harness: Harness):
    release = helm_harness.render("shop", values={"level": "warn"}, kube_version="1.30", cluster="monitored")
    deployment = release.find("Deployment", "*-shop")
    container = deployment.container("shop")
    assert (deployment.name, deployment.labels["owner"]) == ("demo-shop", "sales")
    assert (container.image, container.flags["metrics-port"]) == ("example.com/shop:1.0.0", "9090")
    assert container.feature_gates == {"Cart": True, "Gifts": False}
    assert container.env["BUILD"] == "41"
    assert release.find("ConfigMap").config("shop.yaml")["level"] == "warn"
    assert release.find("Secret").text("token") == "only-for-tests"
    assert (release.kube_version, release.cluster, release.namespace) == ((1, 30), "monitored", "sales")
    release.assert_no_findings(fail_on="error")
    release.assert_matches_snapshot()


def test_a_rule_of_our_own(helm_harness: Harness):
    release = helm_harness.render("shop", values_files=["ci/quiet.yaml"], set={"level": "trace"})
    [finding] = [each for each in release.findings if each.rule == "team/no-trace"]
    assert (finding.severity, finding.hint) == ("warning", "log less")
    assert finding.file == "shop/templates/shop.yaml"


def test_the_image_is_needed(helm_harness: Harness):
    helm_harness.assert_render_fails("shop", "image is needed", set={"image": None})


@pytest.mark.harness_cases("shop[*debug=on*]")
def test_debugging(harness_release: Release):
    assert harness_release.axes["debug"] == "on"
    assert "debug" in harness_release.find("ConfigMap").text("shop.yaml")


def test_an_upgrade(helm_harness: Harness):
    first = helm_harness.render("shop")
    second = helm_harness.render("shop", upgrade_from=first, set={"level": "warn"})
    assert (first.revision, second.revision) == (1, 2)
    assert second.notes.strip() == "The shop logs at level warn."
    second.assert_no_findings(fail_on="error")
