suite: shop
templates: [shop.yaml]
tests:
  - it: passes the metrics port
    set: {metricsPort: 9091}
    documentSelector: {path: kind, value: Deployment}
    asserts:
      - contains: {path: "spec.template.spec.containers[0].args", content: --metrics-port=9091}
      - matchSnapshot: {path: spec.selector}
