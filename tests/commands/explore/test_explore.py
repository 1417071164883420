"""The whole search, with the real Helm."""

import json
import os
import shlex
import subprocess
import sys
from textwrap import dedent

import pytest

from harness.commands.explore import solver
from harness.commands.explore.options import OptionIndex
from harness.model import ChartSource
from harness.template.analysis.conditions import Fact
from harness.template.analysis.usage import analyse
from tests.support import cli, json_report, write_chart, write_files

SERVICE = """
    apiVersion: v1
    kind: Service
    metadata:
      name: web
    spec:
      ports: [{port: 80}]
    """
SHOP = {
    "values.yaml": """
        password:
        legacy: false
        broken: false
        hosts: []
        dnsConfig: {}
        tls: {enabled: false, key: null}
        extraPorts: []
        # - {name: http, port: 99999}
        metrics: {enabled: false, mode: pull}
        """,
    "templates/service.yaml": """
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          annotations:
            hash: {{ required "set a password" .Values.password | sha256sum | quote }}
            {{- if .Values.tls.enabled }}
            key: {{ b64enc .Values.tls.key }}
            {{- end }}
        spec:
          tpye: ClusterIP
          ports:
            - {name: main, port: 80}
            {{- with .Values.extraPorts }}
            {{- toYaml . | nindent 4 }}
            {{- end }}
          {{- if .Values.legacy }}
          {{- fail "legacy is gone" }}
          {{- end }}
          {{- if .Values.broken }}
          {{- include "missing" . }}
          {{- end }}
        """,
    "templates/metrics.yaml": """
        {{- if and .Values.metrics.enabled (eq .Values.metrics.mode "push") (.Capabilities.APIVersions.Has "a.io/v1") }}
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: metrics}
        data:
          port: 9090
        {{- end }}
        """,
    "templates/pod.yaml": """
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: web
              image: web:1
              {{- with .Values.dnsConfig }}
              dnsConfig:
                {{- toYaml . | nindent 8 }}
              {{- end }}
              args:
                - serve
                {{- range .Values.hosts }}
                - {{ quote . }}
                {{- end }}
        """,
}
SWITCHED = {
    "values.yaml": "a: false\nb: false",
    "templates/service.yaml": SERVICE + "  {{ if .Values.a }}tpye: x{{ else if .Values.b }}# b{{ end }}\n",
}


@pytest.fixture(scope="module")
def helm_env(helm4):
    return {"HELM": str(helm4)}


@pytest.fixture(scope="module")
def shop(tmp_path_factory, helm_env):
    folder = tmp_path_factory.mktemp("explore")
    write_chart(folder / "shop", SHOP)
    report = json_report("explore", "shop", "--jobs", 2, cwd=folder, env=helm_env)
    return (
        folder,
        report,
        {(found["rule"], found["file"].split("/")[-1]): found for found in report["findings"]},
    )


def without_password(finding):
    return {key: value for key, value in finding["values"].items() if key != "password"}


def test_the_charts_faults_are_found_and_no_others(shop):
    """Not `required`, `fail`, the key that `tls.enabled` needs, or the bad port of the example."""
    assert sorted(shop[2]) == [
        ("render/template-error", "service.yaml"),
        ("schema/type", "metrics.yaml"),
        ("schema/unknown-field", "pod.yaml"),
        ("schema/unknown-field", "service.yaml"),
    ]
    assert len(shop[1]["findings"]) == 4


def test_faults_are_shrunk_and_placed(shop):
    metrics, pod = shop[2]["schema/type", "metrics.yaml"], shop[2]["schema/unknown-field", "pod.yaml"]
    assert without_password(metrics) == {"metrics": {"enabled": True, "mode": "push"}}
    assert metrics["line"] == 6
    assert "--api-versions a.io/v1" in metrics["reproduce"]
    assert list(without_password(pod)) == ["dnsConfig"]
    assert without_password(shop[2]["render/template-error", "service.yaml"]) == {"broken": True}


def test_old_faults_are_told_from_new_ones(shop):
    assert shop[2]["schema/unknown-field", "service.yaml"]["details"].startswith(
        "the defaults already have this"
    )
    assert shop[2]["schema/type", "metrics.yaml"]["details"].startswith("new with:")
    assert "3 new faults, 1 in the defaults" in shop[1]["notes"][0]


def test_each_fault_reproduces_with_its_command(shop, helm_env):
    for finding in shop[1]["findings"]:
        again = json_report(*shlex.split(finding["reproduce"])[1:], cwd=shop[0], env=helm_env)
        places = [(found["rule"], found["file"], found["line"]) for found in again["findings"]]
        assert (finding["rule"], finding["file"], finding["line"]) in places


def test_only_branches_that_stop_the_render_are_missed(shop):
    branches = shop[1]["coverage"]["branches"]
    assert branches["total"] - branches["reached"] == 2


def test_the_number_of_jobs_changes_nothing(shop, helm_env):
    assert json_report("explore", "shop", "--jobs", 1, cwd=shop[0], env=helm_env) == shop[1]


@pytest.mark.parametrize(
    ("flags", "ending"),
    [
        (["--budget", 3], "3 renders, stopped by the budget"),
        (["--time-limit", 0.001], "stopped by the time limit"),
    ],
)
def test_limits(shop, helm_env, flags, ending):
    assert ending in json_report("explore", "shop", *flags, cwd=shop[0], env=helm_env)["notes"][0]


@pytest.mark.parametrize(
    ("limits", "ending"),
    [
        ("solver.BASE_STEPS = solver.STEPS_PER_RENDER = 0", "stopped by the limit on steps"),
        ("usage.MAX_STEPS = 20", "some options were not tried, as its templates take more than 20 steps"),
    ],
)
def test_a_chart_that_runs_out_of_steps_is_named(shop, helm_env, limits, ending):
    imports = "from harness.commands.explore import solver; from harness.template.analysis import usage"
    program = f"{imports}; {limits}; import runpy; runpy.run_module('harness', run_name='__main__')"
    command = [sys.executable, "-c", program, "explore", "shop", "--format=json", "--jobs=1", "--budget=5"]
    done = subprocess.run(command, cwd=shop[0], env=os.environ | helm_env, capture_output=True, text=True)
    note = json.loads(done.stdout)["notes"][0]
    assert note.startswith("shop: ")
    assert ending in note


def test_the_limit_on_steps_ends_the_search_and_not_its_report(monkeypatch):
    monkeypatch.setattr(solver, "BASE_STEPS", 0)
    usage = analyse(ChartSource("web", "web", {}, {}, {}))
    each = solver.ConditionSolver(OptionIndex(usage, {}, []), None, [])
    fact = Fact("true", ("a",))
    with pytest.raises(solver.OutOfSteps), each.limited(0, lambda: None):
        each.answer(fact, {"a": 1})
    assert each.answer(fact, {"a": 1}) is True


def test_a_failure_of_the_defaults_hides_nothing_behind_it(tmp_path, helm_env):
    files = {**SWITCHED, "values.yaml": "a: false\nb: false\nold: true"}
    write_chart(
        tmp_path / "web",
        {**files, "templates/old.yaml": "{{ if .Values.old }}\n{{ .Values.x.y }}\n{{ end }}"},
    )
    found = json_report("explore", "web", cwd=tmp_path, env=helm_env)["findings"]
    assert [(f["rule"], f["values"]) for f in found] == [
        ("render/template-error", {}),
        ("schema/unknown-field", {"a": True, "old": False}),
    ]


def test_a_chart_that_never_renders_does_not_pass(tmp_path, helm_env):
    write_chart(tmp_path / "web", {"templates/a.yaml": '{{ fail "never" }}'})
    done = cli("explore", "web", cwd=tmp_path, env=helm_env)
    assert done.returncode == 1
    assert "nothing could be explored" in done.stdout


def test_what_the_schema_requires_is_supplied(tmp_path, helm_env):
    schema = {"required": ["tier"], "properties": {"tier": {"enum": ["gold"]}}}
    write_chart(tmp_path / "web", {**SWITCHED, "values.schema.json": json.dumps(schema)})
    (found,) = json_report("explore", "web", cwd=tmp_path, env=helm_env)["findings"]
    assert found["values"] == {"a": True, "tier": "gold"}


def test_a_field_that_our_own_list_items_lack_is_no_fault(tmp_path, helm_env):
    pod = """
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers:
            - name: web
              image: web:1
              volumeMounts:
                {{- range .Values.hostVolumeMounts }}
                - {name: {{ .name }}, mountPath: {{ .mountPath }} }
                {{- end }}
          volumes:
            {{- range .Values.hostVolumeMounts }}
            - name: {{ .name }}
              hostPath:
                path: {{ .hostPath }}
            {{- end }}
    """
    write_chart(tmp_path / "web", {"templates/pod.yaml": pod, "values.yaml": "hostVolumeMounts: []"})
    report = json_report("explore", "web", cwd=tmp_path, env=helm_env)
    assert (report["findings"], report["coverage"]["missed"]) == ([], [])


@pytest.mark.parametrize(("key", "rules"), [("configMap", []), ("metrics", ["ref/config-map"])])
def test_an_object_s_own_switch_leaves_it_to_the_user(tmp_path, helm_env, key, rules):
    objects = """
        apiVersion: v1
        kind: Pod
        metadata: {name: web}
        spec:
          containers: [{name: web, image: "web:1", envFrom: [{configMapRef: {name: web}}]}]
        {{- if .Values.KEY.enabled }}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
        {{- end }}
    """
    files = {"templates/all.yaml": objects.replace("KEY", key), "values.yaml": f"{key}: {{enabled: true}}"}
    write_chart(tmp_path / "web", files)
    report = json_report("explore", "web", cwd=tmp_path, env=helm_env)
    assert [found["rule"] for found in report["findings"]] == rules


def test_a_long_release_name_and_the_declared_versions_are_tried(tmp_path, helm_env):
    service = SERVICE.replace("web", "{{ .Release.Name }}-a-rather-long-suffix")
    job = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {}}"
    write_chart(tmp_path / "web", {"templates/service.yaml": service, "templates/pdb.yaml": job})
    found = json_report("explore", "web", "--kube-version", "1.20,1.30", cwd=tmp_path, env=helm_env)[
        "findings"
    ]
    commands = {f["object"]["kind"]: f["reproduce"] for f in found if f["severity"] == "error"}
    assert "--kube-version 1.20" in commands["PodDisruptionBudget"]
    assert "--release-name a-release-name-of-fifty-three" in commands["Service"]


def test_saved_faults_fail_check_and_proposals_complete_its_coverage(tmp_path, helm_env):
    write_chart(tmp_path / "web", SWITCHED)
    config = "# ours\nkube-versions: [1.30]  # as typed\ncharts:\n  web:\n"
    write_files(tmp_path, {"harness.yaml": config})
    assert (
        "its own cases reach 1 of 3"
        in cli("explore", "--save", "--propose", cwd=tmp_path, env=helm_env).stdout
    )
    assert (tmp_path / "harness.yaml").read_text().startswith(config)
    report = json_report("check", "--coverage", cwd=tmp_path, env=helm_env)
    assert [found["cases"] for found in report["findings"]] == [["web[service-unknown-field-1.30]"]]
    assert report["coverage"]["branches"] == {"reached": 3, "total": 3}


def test_ignored_faults_are_not_reported(tmp_path, helm_env):
    write_chart(tmp_path / "web", SWITCHED)
    write_files(tmp_path, {"harness.yaml": "ignore: [{rule: schema/unknown-field, reason: known}]"})
    assert json_report("explore", cwd=tmp_path, env=helm_env)["findings"] == []


def test_only_changed_charts_are_explored(tmp_path, helm_env):
    for name in ("one", "two"):
        write_chart(tmp_path / name, {"templates/service.yaml": SERVICE})
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *command], cwd=tmp_path, check=True)
    write_files(tmp_path / "two", SWITCHED)
    report = json_report("explore", "--changed-since", "HEAD", cwd=tmp_path, env=helm_env)
    assert [case["chart"] for case in report["cases"]] == ["two"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script and signals")
def test_ctrl_c_reports_what_was_found(tmp_path, helm4):
    """The real Helm, behind a script that presses Ctrl-C when the search first sets a value."""
    write_chart(tmp_path / "web", {**SWITCHED, "templates/old.yaml": SERVICE.replace("ports", "prots")})
    helm = tmp_path / "helm"
    script = f"""\
        #!/bin/sh
        if grep -qs true values-*.yaml && mkdir {tmp_path}/sent 2>/dev/null; then kill -INT $PPID; fi
        exec {helm4} "$@"
        """
    helm.write_text(dedent(script))
    helm.chmod(0o755)
    done = subprocess.run(
        [sys.executable, "-m", "harness", "explore", "web", "--jobs", "1", "--no-cache"],
        cwd=tmp_path,
        env={**os.environ, "HELM": str(helm)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 130
    assert "prots" in done.stdout
    assert "stopped by Ctrl-C" in done.stdout


def test_a_bad_time_limit_is_a_usage_error(tmp_path):
    done = cli("explore", "--time-limit", "soon", cwd=tmp_path)
    assert done.returncode == 2
    assert "write 90s, 5m or 1h" in done.stderr
