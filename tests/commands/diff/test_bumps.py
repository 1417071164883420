import json
import shutil

import pytest

from tests.plan.sources.samples import APPLICATION, FLAGS

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata:\n"
OLD = {
    "values.yaml": "replicaCount: 1\nlevel: info\nconfig: {}\ningress: {enabled: false, host: a}\ntag: v1\n",
    "templates/config.yaml": HEAD
    + """\
  replicas: {{ .Values.replicaCount | quote }}
  level: {{ .Values.level }}
  tag: {{ .Values.tag }}
  config: {{ toJson .Values.config | quote }}
  {{- if .Values.ingress.enabled }}
  host: {{ .Values.ingress.host }}
  {{- end }}
""",
}


def changed(*edits, **more):
    """The old chart's files with each (old, new) text replaced."""
    files = dict(OLD)
    for old, new in edits:
        assert any(old in text for text in files.values())
        files = {name: text.replace(old, new) for name, text in files.items()}
    return files | more


RENAMED = changed(("replicaCount", "replicas"))


def write_version(workspace, folder, version, files, metadata=""):
    workspace.chart(
        folder, files | {"Chart.yaml": f"apiVersion: v2\nname: app\nversion: {version}\n{metadata}"}
    )


@pytest.fixture
def bump(workspace):
    """Compares version 1.0.0 with 2.0.0 under the user's values."""

    def compare(new, values, old=OLD, metadata=""):
        write_version(workspace, "../mirror/old", "1.0.0", old)
        write_version(workspace, "../mirror/new", "2.0.0", new, metadata)
        workspace.write("mine.yaml", values)
        return workspace.report(*FROM)

    return compare


FROM = "diff", "oci://registry.example.com/app:2.0.0", "--from=1.0.0", "-f", "mine.yaml", *FLAGS


def found(report):
    return [(each["severity"], each["rule"], each["file"], each["line"]) for each in report["findings"]]


def texts(report, topic):
    return [each["text"] for each in report["highlights"] if each["topic"] == topic]


def test_a_lost_key_leads_every_format_once_with_its_new_name(bump, workspace):
    report = bump(RENAMED, "level: debug\nreplicaCount: 3\n")
    assert found(report) == [("error", "bump/lost-value", "mine.yaml", 2)]
    message = "replicaCount has no effect in app 2.0.0, but had one in 1.0.0; did it become replicas?"
    assert report["highlights"][0]["text"] == message
    assert report["findings"][0]["reproduce"].startswith("helm-harness diff --from 1.0.0 oci://")
    status, text = workspace.run(*FROM)
    assert status == 1 and text.startswith("Values that the new version ignores or refuses\n")
    assert "The new version breaks 1 of your settings. The output changes in 1 of 1 case." in text
    assert workspace.run(*FROM, "--format=github")[1].startswith("::error file=mine.yaml,line=2")
    for name in "markdown", "html":
        assert "did it become replicas?" in workspace.run(*FROM, f"--format={name}")[1]


def test_keys_that_were_dead_or_still_pass_through_a_map_are_not_lost(bump):
    old = changed(("config: {}", "config: {timeout: 1}"))
    new = changed(("{{ .Values.ingress.host }}", "fixed"), (", host: a", ""))
    report = bump(new, "typo: 1\ningress: {host: b}\nconfig: {timeout: 5}\n", old)
    assert found(report) == [("warning", "lint/unknown-value", "mine.yaml", 2)]


def test_a_key_that_now_needs_a_switch_is_lost(bump):
    guarded = "  {{- if .Values.logs }}\n  level: {{ .Values.level }}\n  {{- end }}"
    new = changed(("  level: {{ .Values.level }}", guarded), ("level: info", "level: info\nlogs: false"))
    [finding] = bump(new, "level: debug\n")["findings"]
    assert finding["severity"] == "error" and "it is now used only when logs" in finding["message"]


def test_a_key_that_now_waits_for_an_api_is_only_a_warning(bump):
    guard = 'if and .Values.ingress.enabled (.Capabilities.APIVersions.Has "example.com/v1")'
    report = bump(changed(("if .Values.ingress.enabled", guard)), "ingress: {enabled: true, host: shop}\n")
    assert set(found(report)) == {("warning", "bump/lost-value", "mine.yaml", 1)}


def test_a_map_is_lost_as_one_even_if_the_notes_mention_it(bump):
    notes = "{{ if .Values.config }}REMOVED option config - Use server.settings{{ end }}"
    new = changed(("config: {}", "server: {settings: {}}"), (".Values.config", ".Values.server.settings"))
    [finding] = bump(new | {"templates/NOTES.txt": notes}, "config:\n  sso: true\n  admins: [me]\n")[
        "findings"
    ]
    assert finding["message"].startswith("config has no effect")
    assert finding["message"].endswith("did it become server.settings?")
    assert (finding["line"], finding["details"]) == (1, "it holds sso, admins")


@pytest.mark.parametrize("values", ["replicaCount: 1\n", "replicaCount: 3\nreplicas: 3\n"])
def test_a_repeated_default_or_a_migrated_key_is_only_a_warning(bump, values):
    assert found(bump(RENAMED, values)) == [("warning", "bump/lost-value", "mine.yaml", 1)]


def test_each_refused_key_is_an_error_at_its_line_beside_the_lost_ones(bump):
    schema = json.dumps({"properties": {"config": {"properties": {"port": {"type": "integer"}}}}})
    guard = '{{ if .Values.ingress.class }}{{ fail "ingress.class is gone" }}{{ end }}'
    new = RENAMED | {"values.schema.json": schema, "templates/guard.yaml": guard}
    report = bump(new, "replicaCount: 2\nconfig:\n  port: http\ningress:\n  host: b\n  class: nginx\n")
    assert found(report) == [
        ("error", "bump/lost-value", "mine.yaml", 1),
        ("error", "render/values-refused", "mine.yaml", 3),
        ("error", "render/values-refused", "mine.yaml", 6),
    ]
    assert report["findings"][2]["message"].startswith("app 2.0.0 refuses ingress.class: ")


def test_of_keys_with_one_name_only_the_refused_one_is_blamed(bump):
    loop = "{{ range .Values.config }}{{ $_ := .expose.default }}{{ end }}"
    values = "config:\n  a:\n    expose: {default: true}\n  b:\n    expose: true\n"
    [finding] = bump(OLD | {"templates/loop.yaml": loop}, values)["findings"]
    assert finding["message"].startswith("app 2.0.0 refuses config.b.expose: ") and finding["line"] == 5


def test_a_failure_that_no_key_explains_stays_an_error(bump):
    new = changed(
        ("{{ .Values.tag }}", '{{ required "set the license, whatever the level" .Values.license }}')
    )
    [finding] = bump(new, "level: debug\n")["findings"]
    assert finding["rule"] == "render/values-refused" and "refuses level" not in finding["message"]


def test_changed_defaults_that_reach_the_user_and_announced_changes_are_shown(bump):
    old = changed(
        ("tag: v1", "tag: v1\npassword: old-s3cret"),
        ("  tag: {{", "  p: {{ .Values.password | sha1sum }}\n  tag: {{"),
    )
    edits = ("v1\n", "v2\n"), ("info", "warn"), ("host: a", "host: b"), ("old-s3", "new-s3")
    new = old | {"values.yaml": old["values.yaml"]}
    for before, after in edits:
        new["values.yaml"] = new["values.yaml"].replace(before, after)
    changes = (
        "annotations:\n  artifacthub.io/changes: |\n    - {kind: fixed, description: A leak}\n    - Faster\n"
    )
    report = bump(new, "level: debug\n", old, changes)
    tag, password = texts(report, "changed-default")
    assert tag == 'tag: "v1" → "v2"' and password.startswith("password: ") and "s3cret" not in password
    assert texts(report, "announced-change") == ["app 2.0.0: fixed: A leak", "app 2.0.0: Faster"]
    assert found(report) == []


def test_from_takes_a_folder_and_says_what_it_cannot_take(bump, workspace):
    bump(RENAMED, "replicaCount: 3\n")
    folders = "diff", "../mirror/new", "-f", "mine.yaml", "--kube-version=1.34"
    assert found(workspace.report(*folders, "--from=../mirror/old")) == [
        ("error", "bump/lost-value", "mine.yaml", 1)
    ]
    for arguments, cause in [
        ((*folders, "--from=1.0.0"), "is in no repository"),
        ((*folders, "--from=nowhere"), "--from takes a chart's folder"),
        (("diff", "../mirror", "--from=../mirror/old"), "--from compares one chart, but 2 are selected"),
    ]:
        status, text = workspace.run(*arguments)
        assert status == 2 and cause in text


def test_an_old_version_that_does_not_render_is_not_compared(bump):
    report = bump(OLD, "level: debug\n", OLD | {"templates/guard.yaml": '{{ fail "no" }}'})
    assert [(each["severity"], each["message"][:20]) for each in report["findings"]] == [
        ("warning", "the old side fails: ")
    ]
    assert report["changes"] == []


@pytest.fixture
def umbrella(workspace):
    write_version(workspace, "../mirror/old", "1.0.0", OLD)
    write_version(workspace, "../mirror/new", "2.0.0", RENAMED)
    needs = (
        "dependencies:\n  - {name: app, alias: web, version: 1.0.0, repository: 'https://charts.example.com'}"
    )
    files = {
        "Chart.yaml": f"apiVersion: v2\nname: shop\nversion: 0.1.0\n{needs}",
        "values.yaml": "web:\n  level: debug\n  replicaCount: 2\n",
        "values-prod.yaml": "web:\n  ingress: {enabled: true, host: shop}\n",
    }
    workspace.chart("shop", files)
    workspace.commit()
    workspace.edit("shop/Chart.yaml", "1.0.0", "2.0.0")
    return workspace


def test_an_umbrellas_own_values_count_but_not_what_the_user_turns_off(umbrella):
    umbrella.edit("shop/values-prod.yaml", "true", "false")
    report = umbrella.report("diff", "--base=main", *FLAGS)
    assert found(report) == [("error", "bump/lost-value", "shop/values.yaml", 3)]
    assert report["findings"][0]["message"].endswith("did it become web.replicas?")


def test_a_bump_that_migrates_its_values_or_silences_the_rule_passes(umbrella):
    umbrella.write("harness.yaml", "severity: {bump/lost-value: off}")
    assert found(umbrella.report("diff", "--base=main", *FLAGS)) == []
    (umbrella.folder / "harness.yaml").unlink()
    umbrella.edit("shop/values.yaml", "replicaCount", "replicas")
    assert found(umbrella.report("diff", "--base=main", *FLAGS)) == []


def test_a_dependency_that_the_base_cannot_fetch_is_an_error_and_no_diff(umbrella):
    shutil.rmtree(umbrella.folder / "../mirror/old")
    report = umbrella.report("diff", "--base=main", *FLAGS)
    assert [each[:2] for each in found(report)] == [("error", "render/missing-dependency")]
    assert report["findings"][0]["message"].startswith("the old side needs app 1.0.0")
    assert report["changes"] == []


def test_a_bump_of_one_release_renders_no_other(workspace, caplog):
    crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.b.c}"
    write_version(workspace, "../mirror/old", "1.0.0", OLD)
    write_version(workspace, "../mirror/new", "2.0.0", RENAMED)
    write_version(workspace, "../mirror/other", "3.0.0", OLD | {"crds/a.yaml": crd})
    workspace.write("web.yaml", APPLICATION + "    helm:\n      valuesObject:\n        replicaCount: 2\n")
    workspace.write("other.yaml", APPLICATION.replace("web", "other").replace("1.0.0", "3.0.0"))
    workspace.commit()
    workspace.edit("web.yaml", "1.0.0", "2.0.0")
    with caplog.at_level("INFO", "harness"):
        report = workspace.report("diff", "--base=main", "--no-cache", *FLAGS)
    assert found(report) == [("error", "bump/lost-value", "web.yaml", 12)]
    assert " -- web " in caplog.text and " -- other " not in caplog.text


@pytest.mark.parametrize(
    ("before", "after", "ct", "rules"),
    [
        ("1.0.0", "1.1.0", None, ["bump/removed-value"]),
        ("1.0.0", "2.0.0", "chart-dirs: [charts]", []),
        ("0.1.0", "0.2.0", None, []),
        ("1.0.0", "1.0.0", "chart-dirs: [charts]", ["bump/version-not-raised", "bump/removed-value"]),
        ("1.0.0", "1.0.0", "check-version-increment: false", ["bump/removed-value"]),
        ("1.0.0", "1.0.0", "excluded-charts: [app]", ["bump/removed-value"]),
    ],
)
def test_an_author_is_warned_of_a_version_that_hides_the_change(workspace, before, after, ct, rules):
    write_version(workspace, "charts/app", before, OLD)
    if ct:
        workspace.write("ct.yaml", ct)
    workspace.commit()
    write_version(workspace, "charts/app", after, RENAMED)
    report = workspace.report("diff", "--base=main", "--kube-version=1.34")
    assert found(report) == [("warning", rule, "charts/app/Chart.yaml", 3) for rule in rules]
    assert not rules or "no longer reads replicaCount (now replicas?)" in report["findings"][-1]["message"]
