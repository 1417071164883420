apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-scheduler
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/{{ semverCompare "<0.25.0" .Values.image.tag | ternary "v1beta3" "v1" }}
    kind: KubeSchedulerConfiguration
    leaderElection:
      leaderElect: false
    profiles:
      - schedulerName: {{ .Values.schedulerName }}
        plugins:
          multiPoint:
            enabled: [{name: Coscheduling}]
            disabled: [{name: PrioritySort}]
        pluginConfig:
          - name: Coscheduling
            args:
              permitWaitingTimeSeconds: {{ int .Values.permitWaitingTimeSeconds }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-scheduler
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: scheduler, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: scheduler, app.kubernetes.io/instance: {{ .Release.Name | quote }}}
    spec:
      serviceAccountName: {{ .Release.Name }}-scheduler
      containers:
        - name: scheduler
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          command: [/bin/kube-scheduler, --config=/etc/scheduler/config.yaml]
          volumeMounts:
            - {name: config, mountPath: /etc/scheduler, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: {{ .Release.Name }}-scheduler
