{{- if and .Values.migration.ownAccount .Release.IsUpgrade }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-migration
---
{{- end }}
{{- if .Release.IsUpgrade }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migration
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  template:
    spec:
      restartPolicy: Never
      {{- if .Values.migration.ownAccount }}
      serviceAccountName: {{ .Release.Name }}-migration
      {{- end }}
      containers:
        - name: migrate
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          args: [migrate]
{{- end }}
