{{- range $selector, $service := .Values.services }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ $service.name }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ $selector }}
      app.kubernetes.io/instance: {{ $.Release.Name | quote }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ $selector }}
        app.kubernetes.io/instance: {{ $.Release.Name | quote }}
        {{- if $.Values.appGroupLabels }}
        appgroup.diktyo.x-k8s.io: {{ $.Release.Name }}-shop
        appgroup.diktyo.x-k8s.io.workload: {{ $selector }}
        {{- end }}
    spec:
      schedulerName: {{ $.Values.scheduler.name }}
      containers:
        - name: {{ $selector }}
          image: {{ $service.image }}
{{- end }}
