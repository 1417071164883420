"""Generates charts of an ordinary shape, and renders of any size."""

from pathlib import Path

_HELPERS = """\
{{- define "name" -}}{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 }}{{- end }}
{{- define "selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
{{- define "metadata" -}}
metadata:
  name: {{ include "name" . }}
  labels:
    {{- include "selector" . | nindent 4 }}
    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}
"""
_WORKLOAD = """\
apiVersion: apps/v1
kind: Deployment
{{ include "metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "selector" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "name" . }}
      containers:
        - name: app
          image: example.com/app:{{ .Chart.AppVersion }}
          args: [--port=8080, --log-level={{ .Values.level }}, --config=/etc/app/config.yaml]
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /ready, port: http}}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts: [{name: config, mountPath: /etc/app}]
      volumes: [{name: config, configMap: {name: {{ include "name" . }} }}]
---
apiVersion: v1
kind: Service
{{ include "metadata" . }}
spec:
  selector: {{- include "selector" . | nindent 4 }}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: v1
kind: ServiceAccount
{{ include "metadata" . }}
---
apiVersion: v1
kind: ConfigMap
{{ include "metadata" . }}
data:
  config.yaml: |
    level: {{ .Values.level }}
    panels:
    {{- range $panel := until (int .Values.panels) }}
      - {title: "Panel {{ $panel }} of {{ $.Chart.Name }}", query: "rate(requests_total[5m])"}
    {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "metadata" . }}
rules: [{apiGroups: [""], resources: [pods], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "name" . }} }
subjects: [{kind: ServiceAccount, name: {{ include "name" . }}, namespace: {{ .Release.Namespace }} }]
"""
_BUDGET = """\
apiVersion: policy/{{ if .Capabilities.APIVersions.Has "policy/v1" }}v1{{ else }}v1beta1{{ end }}
kind: PodDisruptionBudget
{{ include "metadata" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "selector" . | nindent 6 }}
"""
_COPIES = """\
{{- range $index := until (int .Values.copies) }}
{{- $chart := dict "Name" (printf "copy%d" $index) "Version" "1.0.0" "AppVersion" "1.0" }}
---
{{ include "workload" (dict "Release" $.Release "Values" $.Values "Chart" $chart) }}
{{- end }}
"""
OBJECTS_A_COPY = 6


def write_chart(
    folder: Path, *, asks_cluster: bool = False, copies: int | None = None, panels: int = 0
) -> Path:
    """Six objects and four cases; or, with `copies`, one case with that many times the objects.

    Big public renders are mostly dashboards and schemas, so `panels` lengthens each ConfigMap.
    """
    files = {
        "Chart.yaml": f"apiVersion: v2\nname: {folder.name}\nversion: 1.0.0\nappVersion: '1.0'\n",
        "values.yaml": f"replicas: 1\nlevel: info\npanels: {panels}\nresources: {{requests: {{cpu: 1}}}}\n",
        "templates/_helpers.tpl": _HELPERS,
    }
    if copies is None:
        files["templates/workload.yaml"] = _WORKLOAD
        files["ci/replicas.yaml"] = "replicas: 3\n"
        files["ci/debug.yaml"] = "level: debug\n"
        files["ci/limits.yaml"] = "resources: {limits: {memory: 1Gi}}\n"
    else:
        files["values.yaml"] += f"copies: {copies}\n"
        files["templates/_workload.tpl"] = f'{{{{ define "workload" }}}}{_WORKLOAD}{{{{ end }}}}'
        files["templates/copies.yaml"] = _COPIES
    if asks_cluster:
        files["templates/budget.yaml"] = _BUDGET
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def write_repository(folder: Path, charts: int) -> Path:
    for index in range(charts):
        write_chart(folder / f"app{index}", asks_cluster=index % 2 == 0)
    return folder


def write_umbrella(folder: Path, subcharts: int) -> Path:
    write_repository(folder / "charts", subcharts)
    listed = "".join(f"  - {{name: app{index}, version: 1.0.0}}\n" for index in range(subcharts))
    (folder / "Chart.yaml").write_text(f"apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n{listed}")
    return folder


def write_suites(chart: Path, suites: int = 20, tests: int = 30) -> Path:
    """Add helm-unittest suites in which each test has its own values."""
    (chart / "tests").mkdir()
    for suite in range(suites):
        lines = ["templates: [workload.yaml]", "tests:"]
        for count in range(suite * tests, (suite + 1) * tests):
            lines += [
                f"  - it: runs {count} replicas",
                f"    set: {{replicas: {count}}}",
                f"    asserts: [{{documentIndex: 0, equal: {{path: spec.replicas, value: {count}}}}}]",
            ]
        (chart / "tests" / f"part{suite}_test.yaml").write_text("\n".join(lines) + "\n")
    return chart
