helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: r-craned
  roleRef:
    kind: ClusterRole
    name: r-craned
    apiGroup: rbac.authorization.k8s.io
  subjects:
    - kind: ServiceAccount
      name: r-craned
      namespace: default
