helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo
    labels:
      owner: sales
  data:
    currency: EUR
