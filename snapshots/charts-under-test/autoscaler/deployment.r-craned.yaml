helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: ["1.25"]
  gate-forced-on: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-craned
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: craned
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: craned
      spec:
        containers:
          - name: craned
            args:
              - --feature-gates=Analysis=true,Autoscaling=true
            command:
              - /craned
            image: gocrane/craned:v0.11.0
            resources:
              requests:
                cpu: 100m
                memory: 256Mi
        serviceAccountName: r-craned
---
cases:
  defaults: ["1.26"]
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-craned
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: craned
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: craned
      spec:
        containers:
          - name: craned
            args:
              - --feature-gates=Analysis=true,Autoscaling=false
            command:
              - /craned
            image: gocrane/craned:v0.11.0
            resources:
              requests:
                cpu: 100m
                memory: 256Mi
        serviceAccountName: r-craned
