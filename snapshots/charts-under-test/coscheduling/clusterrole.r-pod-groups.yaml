helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: r-pod-groups
  rules:
    - apiGroups:
        - scheduling.sigs.k8s.io
      resources:
        - podgroups
      verbs:
        - get
        - list
        - watch
        - patch
