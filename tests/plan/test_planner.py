from itertools import combinations
from pathlib import Path

import pytest

from harness.chart.values import load_values
from harness.model import HarnessError, KubeVersion
from harness.model.values import SetArgument, Values
from harness.plan.planner import make_plan
from harness.plan.selection import Selection
from tests.support import commit_all, write_chart, write_files

MATRIX = """
    kube-versions: [1.30, 1.34]
    clusters:
      vanilla:
      enhanced: {features: [qrm]}
    charts:
      web:
        matrix:
          cluster: [vanilla, enhanced]
          orm:
            on:  {set: {agent.orm.enabled: true, agent.policy: null}}
            off: {values: [ci/a.yaml]}
        exclude: [{cluster: vanilla, orm: off}, {orm: off, kube-version: 1.30}]
        cases:
          old: {kube-versions: [1.19], expect: [api/x]}
"""


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_chart(tmp_path / "web", {"ci/a.yaml": "{}", "ci/b.yml": "{}", "ci/notes.txt": ""})


def plan(config=None, **selection):
    if config is not None:
        write_files(Path(), {"harness.yaml": config})
    return make_plan(Selection(**selection))


def ids(config=None, **selection):
    return [case.id for case in plan(config, **selection).cases]


def test_with_no_config_the_cases_are_the_defaults_and_the_ci_files(tmp_path):
    write_chart(tmp_path / "web/charts/vendored", {})
    write_chart(tmp_path / ".hidden/chart", {})
    write_files(tmp_path, {"lib/Chart.yaml": "name: lib\ntype: library"})
    assert ids() == ["web[defaults-1.37]", "web[ci/a-1.37]", "web[ci/b-1.37]"]
    assert plan().config.snapshots is None


def test_the_matrix_is_read_as_typed():
    cases = plan(MATRIX).cases
    assert [case.id for case in cases] == [
        "web[vanilla-orm=on-1.30]",
        "web[vanilla-orm=on-1.34]",
        "web[enhanced-orm=on-1.30]",
        "web[enhanced-orm=on-1.34]",
        "web[enhanced-orm=off-1.34]",
        "web[old-1.19]",
    ]
    assert load_values(cases[0].values).merged == {"agent": {"orm": {"enabled": True}, "policy": None}}
    assert cases[2].cluster.features == ("qrm",)
    assert cases[5].declared_at == ("harness.yaml", 14)


def test_a_version_on_the_command_line_replaces_the_config_s_and_narrows_a_case_s():
    assert {id_[-5:] for id_ in ids(MATRIX, kube_versions=(KubeVersion(25),))} == {"1.25]"}
    assert "web[old-1.19]" in ids(kube_versions=(KubeVersion(19),))
    assert plan(kube_versions=(KubeVersion(30),)).declared.keys() == set(ids())


def test_values_on_the_command_line_make_one_case_with_no_snapshot():
    found = plan(
        MATRIX, values=Values(arguments=(SetArgument("--set", "a=1"),)), kube_versions=(KubeVersion(34),)
    )
    assert ([case.id for case in found.cases], found.declared) == (["web[values-1.34]"], {})


def test_versions_that_the_chart_forbids_are_skipped(tmp_path):
    write_files(tmp_path, {"web/Chart.yaml": "name: web\nkubeVersion: '>=1.25.3-0 <1.31-0'"})
    assert ids(case_patterns=("defaults",)) == ["web[defaults-1.30]"]
    found = plan(kube_versions=(KubeVersion(24), KubeVersion(25)), case_patterns=("web[defaults-*",))
    assert [case.cluster.version.full for case in found.cases] == ["v1.25.3"]
    assert [skipped.id for skipped in found.skipped] == ["web[defaults-1.24]"]
    with pytest.raises(HarnessError, match=r"no case can run: web\[defaults-1.24\] is skipped"):
        plan(kube_versions=(KubeVersion(24),))


def test_the_release_name_never_holds_the_chart_s_name(tmp_path):
    write_chart(tmp_path / "r", {})
    assert all(case.chart.name not in case.release_name for case in plan().cases)


def test_charts_of_one_name_get_longer_ids_and_a_link_counts_once(tmp_path):
    write_chart(tmp_path / "old/web", {})
    (tmp_path / "alias").symlink_to(tmp_path / "web")
    (tmp_path / "old/loop").symlink_to(tmp_path)
    assert ids(case_patterns=("defaults",)) == ["old/web[defaults-1.37]", "web[defaults-1.37]"]


def test_discover_and_skip(tmp_path):
    write_chart(tmp_path / "charts/a", {})
    write_chart(tmp_path / "charts/b", {})
    assert ids("discover: [charts]\nskip: [b]") == ["a[defaults-1.37]"]
    assert ids(paths=(Path("charts/b"),)) == ["b[defaults-1.37]"]


def test_from_a_subfolder_the_config_above_applies(monkeypatch):
    expected = ids(MATRIX)
    monkeypatch.chdir("web")
    assert ids() == expected
    assert ids(paths=(Path(),)) == expected


def test_pairwise_meets_every_allowed_pair_in_few_cases():
    axes = "".join(f"      {axis}: {{x: {{}}, y: {{}}, z: {{}}}}\n" for axis in "abcde")
    config = f"charts:\n  web:\n    exclude: [{{a: x, b: y}}]\n    matrix:\n{axes}"

    def pairs(cases):
        return {pair for case in cases for pair in combinations(case.axes, 2)}

    every, few = plan(config).cases, plan(f"{config}    pairwise: true\n").cases
    assert pairs(few) == pairs(every)
    assert (len(every), len(few) <= 18) == (216, True)


def test_shards_are_even_and_run_each_case_once(tmp_path):
    for index in range(17):
        write_chart(tmp_path / f"chart{index}", {})
    shards = [ids(shard=(index, 3)) for index in (1, 2, 3)]
    assert sorted(id_ for shard in shards for id_ in shard) == sorted(ids())
    assert sorted(map(len, shards)) == [6, 7, 7]
    write_chart(tmp_path / "new", {})
    assert all(len(set(shard) - set(ids(shard=(index, 3)))) <= 1 for index, shard in enumerate(shards, 1))


@pytest.mark.parametrize(
    ("changed", "text", "charts"),
    [
        ("README.md", "x", []),
        ("web/templates/new.yaml", "x", ["web"]),
        ("base/values.yaml", "a: 1", ["app", "base", "mid"]),
        ("shared.yaml", "a: 1", ["web"]),
        ("crds/w.yaml", "kind: CustomResourceDefinition\n", ["web"]),
        ("policies/p.yaml", "[] ", ["app", "base", "mid", "web"]),
        ("tests/conftest.py", "", ["app", "base", "mid", "web"]),
        ("snapshots/mid/a.yaml", "", ["mid"]),
        ("web/crds/q.yaml", "kind: CustomResourceDefinition\nspec:\n  group: q.example.com", ["app", "web"]),
    ],
)
def test_changed_since_follows_dependencies_values_and_policies(tmp_path, changed, text, charts):
    needs = "name: {}\ndependencies: [{{name: {}, repository: '{}'}}]".format
    files = {
        "harness.yaml": """
            discover: [.]
            snapshots: snapshots
            policies: [policies]
            clusters: {c: {crds: [crds]}}
            charts: {web: {values: [../shared.yaml], cluster: c}}
        """,
        "shared.yaml": "{}",
        "crds/w.yaml": "kind: CustomResourceDefinition",
        "policies/p.yaml": "[]",
        "base/Chart.yaml": "name: base",
        "mid/Chart.yaml": needs("mid", "base", "file://../base"),
        "app/Chart.yaml": needs("app", "mid", "https://charts.example.com"),
        "app/templates/q.yaml": "apiVersion: q.example.com/v1",
    }
    commit_all(write_files(tmp_path, files))
    write_files(tmp_path, {changed: text})
    assert sorted({case.chart.name for case in plan(changed_since="main").cases}) == charts


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "\n# x\nkube-version: [1.30]",
            "harness.yaml:2: unknown key 'kube-version'; did you mean 'kube-versions'?",
        ),
        ("kube-versions:\n  - 1.30\n  - 1.3", "harness.yaml:3: unknown Kubernetes version 1.3: choose from"),
        ("kube-versions: 1.30", "harness.yaml:1: kube-versions must be a list"),
        ("charts:\n  gone: {}", "harness.yaml:2: the chart gone is not there"),
        ("charts:\n  web:\n    values: [no.yaml]", "harness.yaml:3: no such file or folder: web/no.yaml"),
        ("charts:\n  web: {cluster: x}", "harness.yaml:2: no cluster 'x' is declared"),
        (
            "charts:\n  web:\n    matrix: {a: {b: {}}}\n    exclude: [{a: c}]",
            "harness.yaml:4: a has no choice 'c'",
        ),
        (
            "charts:\n  web:\n    matrix: {a: {b: {}}}\n    exclude: [{a: b}]",
            "harness.yaml:2: this chart is left with",
        ),
        ("ignore:\n  - rule: ref/secret", "harness.yaml:2: ignore[0] needs 'reason'"),
        ("ignore:\n  - {rule: a/b, reason: ' '}", "harness.yaml:2: ignore[0].reason: ' ' is not a reason"),
        ("ignore:\n  - rule: */x", "harness.yaml:2: not valid YAML"),
        ("packs: []\npacks: []", "harness.yaml:2: packs is already set on line 1"),
        ("a: [\n", "harness.yaml:1: not valid YAML"),
        ("- a", "harness.yaml:1: the file must be a map"),
        ("snapshots: ../elsewhere", "harness.yaml:1: snapshots must lie inside"),
        ("snapshots: .git/hooks", "harness.yaml:1: snapshots must lie inside"),
        (
            "release-name: --post-renderer=x",
            "harness.yaml:1: release-name: '--post-renderer=x' is not a release",
        ),
        ("discover: [web/ci]", "harness.yaml: no charts found"),
        (
            "charts:\n  web:\n    matrix:\n"
            + "".join(f"      a{n}: {{x: {{}}, y: {{}}}}\n" for n in range(40)),
            "harness.yaml:3: 1,099,511,627,776 combinations are past the limit",
        ),
    ],
)
def test_bad_config_names_file_line_and_cause(config, message):
    with pytest.raises(HarnessError) as raised:
        plan(config)
    assert str(raised.value).startswith(message)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"# note\n---\n{text}\n---\n".encode(),
        lambda _: b'{"kube-versions": ["v1.30.2-eks-1"], "charts": {"web": {"cases": {"a": {}, "b": {}}}}}',
    ],
)
def test_config_as_people_save_it(tmp_path, save):
    text = (
        "kube-versions: [1.30]\ncharts:\n  web:\n    cases:\n      a: &a {namespace: n}\n      b: {<<: *a}\n"
    )
    (tmp_path / "harness.yml").write_bytes(save(text))
    assert ids(case_patterns=("a", "b")) == ["web[a-1.30]", "web[b-1.30]"]
