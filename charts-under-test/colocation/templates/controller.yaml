{{- $controller := list . "controller" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "colocation.name" $controller }}
  labels:
    {{- include "colocation.labels" $controller | nindent 4 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      {{- include "colocation.labels" $controller | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "colocation.labels" $controller | nindent 8 }}
    spec:
      serviceAccountName: {{ include "colocation.name" $controller }}
      containers:
        - name: controller
          image: {{ .Values.controller.image.repository }}:{{ .Values.controller.image.tag | default .Chart.AppVersion }}
          command: [katalyst-controller]
          args:
            - --controllers=*
            - --leader-elect=true
            - --leader-elect-resource-namespace={{ .Release.Namespace }}
          resources:
            {{- toYaml .Values.controller.resources | nindent 12 }}
{{- if gt (int .Values.controller.replicas) 1 }}
---
apiVersion: {{ .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" | ternary "policy/v1" "policy/v1beta1" }}
kind: PodDisruptionBudget
metadata:
  name: {{ include "colocation.name" $controller }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "colocation.labels" $controller | nindent 6 }}
{{- end }}
