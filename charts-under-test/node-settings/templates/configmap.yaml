apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-kubelet
data:
  config.yaml: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    maxPods: {{ int .Values.maxPods }}
    systemReserved:
      cpu: {{ .Values.reservedCpu | quote }}
    {{- with .Values.cpuManager.policy }}
    cpuManagerPolicy: {{ . }}
    {{- end }}
    cpuManagerReconcilePeriod: {{ .Values.cpuManager.reconcilePeriod }}
