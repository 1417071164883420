{{- $autoscaling := toString .Values.autoscaling }}
{{- if eq $autoscaling "auto" }}
{{- $autoscaling = .Capabilities.APIVersions.Has "autoscaling/v2beta2" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-craned
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: craned, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: craned, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
    spec:
      serviceAccountName: {{ .Release.Name }}-craned
      containers:
        - name: craned
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          command: [/craned]
          args:
            - --feature-gates=Analysis={{ .Values.analysis }},Autoscaling={{ $autoscaling }}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
