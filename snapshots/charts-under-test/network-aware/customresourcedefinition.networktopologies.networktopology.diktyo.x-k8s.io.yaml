helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: networktopologies.networktopology.diktyo.x-k8s.io
  helm-harness/from: crds/
  spec:
    group: networktopology.diktyo.x-k8s.io
    names:
      kind: NetworkTopology
      plural: networktopologies
      singular: networktopology
    scope: Namespaced
    versions:
      - name: v1alpha1
        schema:
          openAPIV3Schema:
            properties:
              spec:
                properties:
                  configmapName:
                    type: string
                  weights:
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                required:
                  - configmapName
                  - weights
                type: object
            type: object
        served: true
        storage: true
