helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: r-craned
