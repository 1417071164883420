helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-controller
    labels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: colocation
  spec:
    replicas: 2
    selector:
      matchLabels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
    template:
      metadata:
        labels:
          app.kubernetes.io/component: controller
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: colocation
      spec:
        containers:
          - name: controller
            args:
              - --controllers=*
              - --leader-elect=true
              - --leader-elect-resource-namespace=default
            command:
              - katalyst-controller
            image: kubewharf/katalyst-controller:v0.5.0
            resources:
              requests:
                cpu: 50m
                memory: 128Mi
        serviceAccountName: r-controller
