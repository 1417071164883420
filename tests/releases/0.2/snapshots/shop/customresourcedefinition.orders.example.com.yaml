helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: orders.example.com
  helm-harness/from: crds/
  spec:
    group: example.com
    names:
      kind: Order
      plural: orders
    scope: Namespaced
    versions:
      - name: v1
        schema:
          openAPIV3Schema:
            type: object
        served: true
        storage: true
