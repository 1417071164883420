helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  ci/quiet: all
  defaults: all
  monitored-debug=off: all
  monitored-debug=on: all
  plain-debug=off: all
  staging: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: demo-shop
    labels:
      chart: shop-0.0.0-pinned
      owner: sales
  spec:
    selector:
      matchLabels:
        app: shop
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
          - name: shop
            args:
              - --metrics-port=9090
              - --feature-gates=Cart=true,Gifts=false
            env:
              - name: BUILD
                value: <masked>
              - name: NONCE
                value: nonce-<varies>
            image: example.com/shop:1.0.0
            ports:
              - name: metrics
                containerPort: 9090
---
cases:
  wrong-port: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: demo-shop
    labels:
      chart: shop-0.0.0-pinned
      owner: sales
  spec:
    selector:
      matchLabels:
        app: shop
    template:
      metadata:
        labels:
          app: shop
      spec:
        containers:
          - name: shop
            args:
              - --metrics-port=9999
              - --feature-gates=Cart=true,Gifts=false
            env:
              - name: BUILD
                value: <masked>
              - name: NONCE
                value: nonce-<varies>
            image: example.com/shop:1.0.0
            ports:
              - name: metrics
                containerPort: 9090
