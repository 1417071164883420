helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: r-network
  roleRef:
    kind: ClusterRole
    name: r-network
    apiGroup: rbac.authorization.k8s.io
  subjects:
    - kind: ServiceAccount
      name: r-scheduler
      namespace: default
