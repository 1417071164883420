helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: r-craned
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
        - apps
      resources:
        - deployments/scale
        - statefulsets/scale
      verbs:
        - get
        - update
    - apiGroups:
        - autoscaling
      resources:
        - horizontalpodautoscalers
      verbs:
        - get
        - list
        - watch
        - create
        - update
        - delete
