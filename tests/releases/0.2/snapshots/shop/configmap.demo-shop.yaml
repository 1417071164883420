helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  ci/quiet: all
  plain-debug=off: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo-shop
  data:
    shop.yaml: |
      level: error
      currency: EUR
---
cases:
  defaults: all
  wrong-port: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo-shop
  data:
    shop.yaml: |
      level: info
      currency: EUR
---
cases:
  monitored-debug=off: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo-shop
  data:
    region: north
    shop.yaml: |
      level: error
      currency: EUR
---
cases:
  monitored-debug=on: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo-shop
  data:
    region: north
    shop.yaml: |
      level: debug
      currency: EUR
---
cases:
  staging: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: demo-shop
  data:
    shop.yaml: |
      level: warn
      currency: EUR
