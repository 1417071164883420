# helm-harness test snapshot, format 1: written by `pytest --harness-update`
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: demo-shop
data:
  region: north
  shop.yaml: |
    level: warn
    currency: EUR
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orders.example.com
helm-harness/from: crds/
spec:
  group: example.com
  names:
    kind: Order
    plural: orders
  scope: Namespaced
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          type: object
      served: true
      storage: true
---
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
apiVersion: v1
kind: Secret
metadata:
  name: demo-shop
data:
  token: <secret:54ae86>
---
apiVersion: v1
kind: Service
metadata:
  name: demo-shop
spec:
  ports:
    - port: 80
      targetPort: metrics
  selector:
    app: shop
