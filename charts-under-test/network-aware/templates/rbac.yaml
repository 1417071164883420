apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-scheduler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:kube-scheduler
subjects:
  - kind: ServiceAccount
    name: {{ .Release.Name }}-scheduler
    namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-network
rules:
  - apiGroups: [appgroup.{{ .Values.rbac.domain }}]
    resources: [appgroups]
    verbs: [get, list, watch]
  - apiGroups: [networktopology.{{ .Values.rbac.domain }}]
    resources: [networktopologies]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-network
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-network
subjects:
  - kind: ServiceAccount
    name: {{ ternary "my" .Release.Name .Values.rbac.exampleAccount }}-scheduler
    namespace: {{ .Release.Namespace }}
