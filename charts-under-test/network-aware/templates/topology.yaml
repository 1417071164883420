apiVersion: networktopology.diktyo.x-k8s.io/v1alpha1
kind: NetworkTopology
metadata:
  name: {{ .Release.Name }}-topology
spec:
  configmapName: {{ .Values.topology.configMapName }}
  weights:
    - name: UserDefined
