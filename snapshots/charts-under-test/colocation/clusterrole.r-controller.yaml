helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: r-controller
  rules:
    - apiGroups:
        - ""
      resources:
        - nodes
        - pods
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - node.katalyst.kubewharf.io
      resources:
        - customnoderesources
        - customnoderesources/status
      verbs:
        - get
        - list
        - watch
        - create
        - update
        - patch
    - apiGroups:
        - coordination.k8s.io
      resources:
        - leases
      verbs:
        - get
        - create
        - update
