helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: north
    labels:
      owner: sales
  data:
    currency: NOK
