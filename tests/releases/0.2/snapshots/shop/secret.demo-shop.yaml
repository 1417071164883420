helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  ci/quiet: all
  defaults: all
  monitored-debug=off: all
  monitored-debug=on: all
  plain-debug=off: all
  staging: all
  wrong-port: all
object:
  apiVersion: v1
  kind: Secret
  metadata:
    name: demo-shop
  data:
    token: <secret:54ae86>
