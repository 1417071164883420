{{- range $component := list "agent" "controller" }}
{{- $name := include "colocation.name" (list $ $component) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [node.katalyst.kubewharf.io]
    resources: [customnoderesources, customnoderesources/status]
    verbs: [get, list, watch, create, update, patch]
  {{- if eq $component "agent" }}
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  {{- else }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace }}
{{- end }}
