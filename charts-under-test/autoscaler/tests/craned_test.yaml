suite: craned
templates: [craned.yaml]
release: {name: crane}
chart: {appVersion: v0.11.0}
tests:
  - it: turns autoscaling on where the cluster serves its API
    capabilities:
      apiVersions: [autoscaling/v2beta2]
    asserts:
      - contains:
          path: spec.template.spec.containers[?(@.name == "craned")].args
          content: --feature-gates=Analysis=true,Autoscaling=true

  - it: turns autoscaling off elsewhere
    asserts:
      - matchRegex:
          path: spec.template.spec.containers[0].args[0]
          pattern: Autoscaling=false$

  - it: lets the values force autoscaling and the tag
    set:
      autoscaling: true
      image.tag: v0.12.0
    asserts:
      - isKind: {of: Deployment}
      - matchSnapshot:
          path: spec.template.spec.containers[0]
---
suite: permissions
templates: [rbac.yaml]
release: {name: crane, namespace: crane-system}
tests:
  - it: binds the account in the release's namespace
    documentSelector: {path: kind, value: ClusterRoleBinding}
    asserts:
      - equal:
          path: subjects
          value:
            - {kind: ServiceAccount, name: crane-craned, namespace: crane-system}
