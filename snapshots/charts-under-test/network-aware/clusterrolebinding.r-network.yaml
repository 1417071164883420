helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  duplicate-deployment: all
  impossible-configmap: all
  missing-workload: all
  old-role-group: all
  removed-config-version: all
  unlabelled-pods: all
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
---
cases:
  missing-account: all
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
      name: my-scheduler
      namespace: default
