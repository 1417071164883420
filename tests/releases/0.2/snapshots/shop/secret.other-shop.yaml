helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  elsewhere: all
object:
  apiVersion: v1
  kind: Secret
  metadata:
    name: other-shop
  data:
    token: <secret:54ae86>
