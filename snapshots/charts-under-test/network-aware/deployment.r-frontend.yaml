helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  duplicate-deployment: all
  impossible-configmap: all
  missing-account: all
  missing-workload: all
  old-role-group: all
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
  duplicate-deployment: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-frontend
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: cart
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: cart
          appgroup.diktyo.x-k8s.io: r-shop
          appgroup.diktyo.x-k8s.io.workload: cart
      spec:
        containers:
          - name: cart
            image: example.com/shop/cart:1.4.0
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
