helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  impossible-configmap: all
  missing-workload: all
  removed-config-version: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-frontend
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: frontend
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: frontend
          appgroup.diktyo.x-k8s.io: r-shop
          appgroup.diktyo.x-k8s.io.workload: frontend
      spec:
        containers:
          - name: frontend
            image: example.com/shop/frontend:1.4.0
        schedulerName: network-aware-scheduler
---
cases:
  unlabelled-pods: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-frontend
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: frontend
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: frontend
      spec:
        containers:
          - name: frontend
            image: example.com/shop/frontend:1.4.0
        schedulerName: network-aware-scheduler
