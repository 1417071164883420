RULE = "lint/alternative-workload"
WORKLOAD = """{{- if GATE }}
apiVersion: apps/v1
kind: KIND
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      containers: [{name: web, image: {{ .Values.image | quote }} }]
      MORE
{{- end }}
"""


def chart(gate, more):
    def workload(kind, gate, more):
        return WORKLOAD.replace("KIND", kind).replace("GATE", gate).replace("MORE", more)

    return {
        "values.yaml": "daemon: false\nagent: true\nimage: a:1\nnodeSelector: {}\npriority: ''\n",
        "ci/daemon-values.yaml": "daemon: true\npriority: system-node-critical\n",
        "templates/_helpers.tpl": '{{ define "priority" }}priorityClassName: {{ .Values.priority }}{{ end }}',
        "templates/deployment.yaml": workload(
            "Deployment", "not .Values.daemon", '{{ include "priority" . }}'
        ),
        "templates/daemonset.yaml": workload("DaemonSet", gate, more),
    }


def test_a_setting_that_only_the_other_workload_reads_is_reported_once(workspace):
    workspace.chart("app", chart(".Values.daemon", ""))
    [found] = workspace.findings("app", family=(RULE, "lint/ineffective-value"))
    assert (found["rule"], found["file"]) == (RULE, "app/templates/daemonset.yaml")
    assert found["message"] == (
        "priority does not reach this DaemonSet, but would reach the Deployment that it replaces "
        "(templates/_helpers.tpl:1)"
    )


def test_a_setting_that_both_read_and_workloads_that_are_no_alternatives(workspace):
    workspace.chart("both", chart(".Values.daemon", '{{ include "priority" . }}'))
    workspace.chart("apart", chart(".Values.agent", ""))
    assert workspace.findings(family=RULE) == []


def test_a_setting_in_the_section_of_the_other_workloads_switch_is_meant_for_it_alone(workspace):
    files = chart(".Values.node.enabled", "priorityClassName: {{ .Values.node.priority }}")
    files["templates/deployment.yaml"] = files["templates/deployment.yaml"].replace("daemon", "node.enabled")
    files["values.yaml"] += "node: {enabled: false, priority: ''}\n"
    files["ci/daemon-values.yaml"] = "node: {priority: system-node-critical}\n"
    workspace.chart("app", files)
    assert workspace.findings("app", family=RULE) == []
