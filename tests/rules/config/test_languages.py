"""Where the rules look for shell, PromQL and nginx text. tests/languages holds the parsers to their programs."""

import json

import pytest

from tests.rules.objects import make, workload
from tests.rules.runtime.support import reported, verdicts

BROKEN = "until ready; do sleep 1; doneserve"
RULES = {"groups": [{"name": "g", "rules": [{"alert": "Slow", "expr": "rate(a)"}]}]}
RULE_FILE = "groups:\n- name: g\n  rules: [{alert: Slow, expr: rate(a)}]\n"
SERVER = "server {\n  location / {\n    proxy_pass http://a\n  }\n}\n"


def files(data, kind="ConfigMap", name="files"):
    return {**make(kind, name), "data" if kind == "ConfigMap" else "stringData": data}


@pytest.mark.parametrize(
    "subject",
    [
        workload(f"command: [/bin/sh, -c], args: ['{BROKEN}']"),
        workload(f"args: [tini, --, bash, -ec, '{BROKEN}']"),
        workload(f"readinessProbe: {{exec: {{command: [sh, -c, '{BROKEN}']}}}}"),
        workload(f"lifecycle: {{preStop: {{exec: {{command: [sh, -c, '{BROKEN}']}}}}}}"),
        files({"start.sh": BROKEN}),
        files({"start": f"#!/usr/bin/env bash\n{BROKEN}"}),
    ],
)
def test_a_broken_script_is_found(subject):
    assert verdicts(subject) == ["warning config/shell-syntax"]


@pytest.mark.parametrize(
    "subject",
    [
        workload(f"command: [zsh, -c, '{BROKEN}']"),
        workload(f"command: [python, -c, '{BROKEN}']"),
        workload("command: [sh, -c, 'echo $$(date) $(NAME)']"),
        files({"start.sh": f"#!/usr/bin/python\n{BROKEN}"}),
        files({"start.sh": "{{ if .a }}\nfi\n{{ end }}"}),
        files({"run.sh": '@test "it answers" {\n  curl web\n}'}),
        files({"notes.txt": BROKEN}),
    ],
)
def test_other_languages_and_templates_are_left_alone(subject):
    assert verdicts(subject) == []


def test_a_secret_is_never_quoted():
    data = {
        "a.sh": "login hunter2;;",
        "nginx.conf": "hunter2",
        "rules.yaml": RULE_FILE.replace("rate", "hunter2"),
    }
    found = reported(files(data, "Secret"))
    assert sorted(finding.rule for finding in found) == [
        "config/nginx",
        "config/promql",
        "config/shell-syntax",
    ]
    assert not any("hunter2" in finding.message for finding in found)


def test_a_rule_is_named_with_its_fault():
    (finding,) = reported(make("PrometheusRule", "alerts", f"spec: {json.dumps(RULES)}"))
    assert finding.path == ("spec", "groups", 0, "rules", 0, "expr")
    assert finding.message.startswith("the expression of Slow is not valid PromQL: expected type matrix")


def test_a_rule_file_is_checked_unless_it_is_for_loki():
    assert verdicts(files({"alerts.yml": RULE_FILE})) == ["warning config/promql"]
    assert verdicts(files({"alerts.yml": RULE_FILE}, name="loki-rules")) == []


def test_an_nginx_file_is_known_by_its_name_its_mount_or_its_text():
    mounted = workload(
        "volumeMounts: [{name: v, mountPath: /etc/nginx/conf.d}]",
        "volumes: [{name: v, configMap: {name: files}}]",
    )
    assert verdicts(files({"nginx.conf": "events {"})) == ["warning config/nginx"]
    assert verdicts(files({"site.conf": SERVER})) == ["warning config/nginx"]
    assert verdicts(files({"a.conf": "gzip true;"}), mounted) == ["warning config/nginx"]
    assert verdicts(files({"logstash.conf": "input {\n  port => 1\n}"})) == []
    assert verdicts(files({"site.conf": SERVER + "${MORE}"})) == []


@pytest.mark.parametrize(
    ("kind", "spec", "expected"),
    [
        ("ServiceMonitor", "endpoints: [{interval: 10s, scrapeTimeout: 30s}]", "error"),
        ("PodMonitor", "podMetricsEndpoints: [{interval: 1m, scrapeTimeout: 1m1s}]", "error"),
        ("Prometheus", "scrapeInterval: 500ms, scrapeTimeout: 1s", "error"),
        ("ServiceMonitor", "endpoints: [{scrapeTimeout: 45s}]", "warning"),
        ("ServiceMonitor", "endpoints: [{interval: 1m, scrapeTimeout: 60s}, {scrapeTimeout: 30s}]", None),
        ("ServiceMonitor", "endpoints: [{interval: soon, scrapeTimeout: 30s}]", None),
    ],
)
def test_a_monitors_timeout_fits_its_interval(kind, spec, expected):
    assert verdicts(make(kind, "m", f"spec: {{{spec}}}")) == [f"{expected} config/scrape-timeout"] * bool(
        expected
    )


def test_a_jobs_timeout_fits_the_global_interval():
    text = "global: {scrape_interval: 15s}\nscrape_configs: [{job_name: a, scrape_timeout: 20s}]\n"
    assert verdicts(files({"prometheus.yml": text})) == ["warning config/scrape-timeout"]
    assert verdicts(files({"prometheus.yml": text.replace("15s", "20s")})) == []
