import json

import pytest

from tests.charts import CONFIG_MAP, rules_of, settings_chart
from tests.support import cli, json_report, write_files


@pytest.fixture
def repository(tmp_path):
    settings_chart(tmp_path / "web", {"ci/number.yaml": "level: 3"})
    return tmp_path


def check(folder, config, *arguments):
    write_files(folder, {"harness.yaml": config})
    return json_report("check", *arguments, cwd=folder)


def test_a_case_passes_only_if_what_it_expects_is_found(repository):
    config = """
        charts:
          web:
            ci-values: false
            cases:
              broken: {set: {level: 3}, expect: [schema/*]}
              sound: {expect: [schema/wrong-typ]}
    """
    [finding] = check(repository, config)["findings"]
    assert (finding["rule"], finding["line"], finding["cases"]) == (
        "lint/unmet-expectation",
        6,
        ["web[sound-1.37]"],
    )
    assert "no such rule" in finding["message"]


@pytest.mark.parametrize(
    ("scope", "silenced"),
    [
        ("object: ConfigMap/r-*, chart: web, case: 'web[ci/*', path: 'data*'", True),
        ("case: ci/number", True),
        ("case: defaults", False),
        ("object: Secret/*", False),
        ("chart: other", False),
        ("case: 'web[defaults-*'", False),
    ],
)
def test_an_ignore_silences_what_it_matches_or_is_stale(repository, scope, silenced):
    report = check(repository, f"ignore:\n  - {{rule: schema/*, reason: known, {scope}}}")
    assert [rule.partition("/")[0] for rule in rules_of(report)] == ([] if silenced else ["schema", "lint"])
    assert report["summary"]["silenced"] == silenced
    assert silenced or (report["findings"][1]["rule"], report["findings"][1]["line"]) == (
        "lint/stale-ignore",
        2,
    )


def test_a_partial_run_calls_no_ignore_stale(repository):
    assert (
        rules_of(check(repository, "ignore: [{rule: schema/*, reason: known}]", "--case", "defaults")) == []
    )


def test_severity_is_set_by_rule(repository):
    assert check(repository, "severity: {schema/*: warning}")["summary"]["warnings"] == 1
    assert (
        cli("check", cwd=repository).returncode,
        cli("check", "--fail-on=warning", cwd=repository).returncode,
    ) == (0, 1)
    assert rules_of(check(repository, "severity: {schema/*: off}")) == []
    write_files(repository, {"harness.yaml": "severity:\n  render/emty: off"})
    done = cli("check", cwd=repository)
    assert (done.returncode, done.stdout) == (2, "")
    assert "harness.yaml:2: no rule is called 'render/emty'; did you mean 'render/empty'?" in done.stderr


@pytest.mark.parametrize(
    ("annotation", "families"),
    [("schema/*: known", []), ("schema/*", ["schema", "lint"]), ("ref/*: known", ["schema", "lint"])],
)
def test_an_annotation_silences_with_a_reason_and_is_stale_only_if_no_case_needs_it(
    repository, annotation, families
):
    annotated = CONFIG_MAP.replace(
        "    data:", f"      annotations: {{helm-harness/ignore: '{annotation}'}}\n    data:"
    )
    write_files(repository, {"web/templates/settings.yaml": annotated})
    assert [rule.partition("/")[0] for rule in rules_of(json_report("check", cwd=repository))] == families


def test_a_baseline_fails_only_on_new_findings_and_reports_fixed_ones(repository):
    assert cli("update", "--baseline", "known.yaml", cwd=repository).returncode == 0
    assert rules_of(json_report("check", "--baseline", "../known.yaml", cwd=repository / "web")) == []
    write_files(repository, {"web/templates/new.yaml": CONFIG_MAP.replace("settings", "new")})
    [new] = json_report("check", "--baseline", "known.yaml", cwd=repository)["findings"]
    assert new["object"]["name"] == "r-new"
    write_files(repository, {"web/ci/number.yaml": "level: fine"})
    [stale] = json_report("check", "--baseline", "known.yaml", cwd=repository)["findings"]
    assert (stale["rule"], stale["file"], stale["line"]) == ("lint/stale-ignore", "known.yaml", 4)


def test_a_new_fault_can_t_take_a_mended_one_s_place_in_the_baseline(tmp_path):
    role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: a}\nrules: [{apiGroups: [''], verbs: [get], resources: [%s]}]"

    def write(resource, unread):
        files = {"templates/role.yaml": role % resource, "values.yaml": f"level: info\n{unread}: 1"}
        return settings_chart(tmp_path / "web", files)

    folder = write("configmap", "old")
    before = json_report("check", cwd=folder)["findings"]
    assert cli("update", "--baseline", "../known.json", cwd=folder).returncode == 0
    accepted = json.loads((tmp_path / "known.json").read_text())["findings"]
    assert {"configmap", "old"} <= {entry.get("about") for entry in accepted}
    write("secret", "new")
    after = json_report("check", "--baseline", "../known.json", cwd=folder)["findings"]
    assert sum("'secret'" in f["message"] or "reads new" in f["message"] for f in after) == 2
    assert sum("'configmap'" in f["message"] or "reads old" in f["message"] for f in before) == 2


def test_an_unknown_pack_is_refused_with_its_line(repository):
    write_files(repository, {"harness.yaml": "packs:\n  - baseline\n  - prodution"})
    assert "harness.yaml:3: unknown pack 'prodution'; did you mean" in cli("check", cwd=repository).stderr
