helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  ci/quiet: ["1.30", "1.34"]
  defaults: ["1.30", "1.34"]
  elsewhere: ["1.30", "1.34"]
  monitored-debug=off: ["1.30", "1.34"]
  monitored-debug=on: ["1.30", "1.34"]
  plain-debug=off: ["1.30", "1.34"]
  staging: ["1.30", "1.34"]
  wrong-port: ["1.34"]
files:
  - configmap.demo-shop.yaml
  - configmap.other-shop.yaml
  - customresourcedefinition.orders.example.com.yaml
  - deployment.demo-shop.yaml
  - deployment.other-shop.yaml
  - secret.demo-shop.yaml
  - secret.other-shop.yaml
  - service.demo-shop.yaml
  - service.other-shop.yaml
