"""A check that runs once for several versions gives each what it would get alone."""

import pytest

from harness.engine.versions import AcrossVersions
from harness.model import Case, Chart, Cluster, KubeVersion, RenderResult, Severity
from harness.model.render import Output
from harness.rules.rule import Rule, check

RULE = Rule("lint/own", Severity.WARNING, "", "")
CHART = Chart(None, None, {})


def messages(function, texts):
    """Return what a check finds in each output, rendered on successive versions."""
    own = check(RULE)(lambda release: [RULE.finding(None, None, str(function(release)))])
    versions, found = AcrossVersions(frozenset(map(str, range(len(texts) - 1)))), []
    for index, text in enumerate(texts):
        case = Case(chart=CHART, cluster=Cluster(KubeVersion(30 + index)), id=str(index))
        outputs = (Output("a", "a", f"{{kind: A, metadata: {{name: {text}}}}}"),)
        release = versions.parse(case, RenderResult(outputs=outputs))
        found += [each.message for known in versions.checks(release, [own]) for each in known.run(release)]
    return found


def test_a_check_that_reads_no_version_runs_once_for_each_output():
    calls = []

    def name(release):
        calls.append(release.manifests[0].name)
        return calls[-1]

    assert messages(name, "aabbb") == list("aabbb")
    assert calls == ["a", "b"]


def swallowing(release):
    try:
        return release.cluster.minor
    except Exception:
        return None


@pytest.mark.parametrize(
    "read",
    [
        lambda release: release.cluster.minor,
        lambda release: release.case.cluster.version,
        lambda release: f"{release.cluster.version}",
        lambda release: release.cluster.version == KubeVersion(30),
        lambda release: KubeVersion(31) <= release.cluster.version,
        lambda release: release.cluster.version in {KubeVersion(30)},
        lambda release: [*release.cluster.version],
        lambda release: repr(release.cluster),
        lambda release: release.derived(swallowing),
    ],
)
def test_a_check_that_reads_the_version_runs_for_each(read):
    older, newer = messages(read, "aa")
    assert older != newer


def test_a_policy_gets_each_version(workspace):
    policy = "- {id: new, match: {kinds: ConfigMap}, require: cluster.minor > 32, message: too old}"
    workspace.chart("web", {"templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a} }"})
    workspace.write("harness.yaml", "policies: [own.yaml]")
    workspace.write("own.yaml", policy)
    report = workspace.report("check", *(f"--kube-version=1.{minor}" for minor in (31, 32, 33)))
    assert [each["cases"] for each in report["findings"]] == [["web[defaults-1.31]"], ["web[defaults-1.32]"]]
