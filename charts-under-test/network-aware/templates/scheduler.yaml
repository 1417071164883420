apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-scheduler
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/{{ .Values.scheduler.configVersion }}
    kind: KubeSchedulerConfiguration
    leaderElection:
      leaderElect: false
    profiles:
      - schedulerName: {{ .Values.scheduler.name }}
        plugins:
          multiPoint:
            enabled: [{name: TopologicalSort}, {name: NetworkOverhead, weight: 5}]
            disabled: [{name: PrioritySort}]
        pluginConfig:
          - name: NetworkOverhead
            args:
              namespaces: [{{ .Release.Namespace }}]
              networkTopologyName: {{ .Release.Name }}-topology
              weightsName: UserDefined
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
          image: {{ .Values.scheduler.image.repository }}:{{ .Values.scheduler.image.tag }}
          command: [/bin/kube-scheduler, --config=/etc/scheduler/config.yaml]
          volumeMounts:
            - {name: config, mountPath: /etc/scheduler, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: {{ .Release.Name }}-scheduler
