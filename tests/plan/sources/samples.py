"""A small chart, and the objects that deploy it."""

from harness.chart.values import load_values
from harness.engine.options import Options
from harness.engine.session import plan_for
from harness.plan.selection import Selection

FLAGS = "--offline", "--mirror=../mirror", "--kube-version=1.34"
APP = {
    "values.yaml": "port: 80\nhost: example.com",
    "values.schema.json": '{"properties": {"port": {"type": "integer"}}}',
    "templates/service.yaml": """
        apiVersion: v1
        kind: Service
        metadata:
          name: {{ .Release.Name }}
        spec:
          type: ExternalName
          externalName: {{ .Values.host }}
          ports:
            - port: {{ .Values.port }}
              targetPort: 80
        """,
}
REPOSITORY = """
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: flux-system}
spec: {url: "https://charts.example.com"}
"""
HELM_RELEASE = """apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: &name web
spec:
  chart:
    spec:
      chart: app
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
"""
APPLICATION = """apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {namespace: shop}
  source:
    repoURL: https://charts.example.com
    chart: app
    targetRevision: 1.0.0
"""


def flux_kustomization(name, path, more=""):
    spec = f"{{path: {path}, sourceRef: {{kind: GitRepository, name: self}}, {more}}}"
    return f"---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}}}\nspec: {spec}\n"


def planned():
    return plan_for(Selection(), Options(offline=True))


def values_of(case):
    return load_values(case.values).merged


def summary(report):
    return [(found["rule"], found["file"], found["line"]) for found in report["findings"]]
