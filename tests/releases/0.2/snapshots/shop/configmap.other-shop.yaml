helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  elsewhere: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: other-shop
  data:
    region: north
    shop.yaml: |
      level: info
      currency: EUR
