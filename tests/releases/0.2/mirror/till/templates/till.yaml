apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {owner: sales}
data:
  currency: {{ .Values.currency }}
