helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  enhanced-orm=off: all
  enhanced-orm=on: all
  orm-without-topology-policy: all
  vanilla-orm=on: all
  vanilla-without-orm: all
object:
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: r-controller
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
---
cases:
  numeric-policy: all
object:
  apiVersion: policy/v1beta1
  kind: PodDisruptionBudget
  metadata:
    name: r-controller
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
