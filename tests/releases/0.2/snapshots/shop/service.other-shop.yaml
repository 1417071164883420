helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  elsewhere: all
object:
  apiVersion: v1
  kind: Service
  metadata:
    name: other-shop
  spec:
    ports:
      - port: 80
        targetPort: metrics
    selector:
      app: shop
