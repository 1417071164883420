{{- $agent := list . "agent" -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "colocation.name" $agent }}
  labels:
    {{- include "colocation.labels" $agent | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "colocation.labels" $agent | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "colocation.labels" $agent | nindent 8 }}
    spec:
      serviceAccountName: {{ include "colocation.name" $agent }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      tolerations:
        {{- toYaml .Values.agent.tolerations | nindent 8 }}
      containers:
        - name: agent
          image: {{ .Values.agent.image.repository }}:{{ .Values.agent.image.tag | default .Chart.AppVersion }}
          command: [katalyst-agent]
          args:
            - --node-name=$(NODE_NAME)
            - --enable-reclaim=true
            {{- if .Values.agent.orm.enabled }}
            - --agents=*
            {{- with .Values.agent.orm.topologyPolicy }}
            - --topology-policy-name={{ . }}
            {{- end }}
            {{- else }}
            - --agents=*,-katalyst-agent-orm
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            {{- toYaml .Values.agent.resources | nindent 12 }}
          securityContext:
            privileged: true
          volumeMounts:
            - {name: kubelet, mountPath: /var/lib/kubelet}
            - {name: cgroup, mountPath: /sys/fs/cgroup}
      volumes:
        - name: kubelet
          hostPath: {path: /var/lib/kubelet, type: Directory}
        - name: cgroup
          hostPath: {path: /sys/fs/cgroup, type: Directory}
