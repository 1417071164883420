helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  duplicate-deployment: all
  impossible-configmap: all
  missing-account: all
  missing-workload: all
  removed-config-version: all
  unlabelled-pods: all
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
---
cases:
  old-role-group: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: r-network
  rules:
    - apiGroups:
        - appgroup.diktyo.k8s.io
      resources:
        - appgroups
      verbs:
        - get
        - list
        - watch
    - apiGroups:
        - networktopology.diktyo.k8s.io
      resources:
        - networktopologies
      verbs:
        - get
        - list
        - watch
