helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: r-scheduler
  roleRef:
    kind: ClusterRole
    name: system:kube-scheduler
    apiGroup: rbac.authorization.k8s.io
  subjects:
    - kind: ServiceAccount
      name: r-scheduler
      namespace: default
