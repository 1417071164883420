helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: r-network
  rules:
    - apiGroups:
        - appgroup.diktyo.x-k8s.io
      resources:
        - appgroups
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - networktopology.diktyo.x-k8s.io
      resources:
        - networktopologies
      verbs:
        - get
        - list
        - watch
