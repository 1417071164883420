helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: appgroups.appgroup.diktyo.x-k8s.io
  helm-harness/from: crds/
  spec:
    group: appgroup.diktyo.x-k8s.io
    names:
      kind: AppGroup
      plural: appgroups
      singular: appgroup
    scope: Namespaced
    versions:
      - name: v1alpha1
        schema:
          openAPIV3Schema:
            properties:
              spec:
                properties:
                  numMembers:
                    minimum: 1
                    type: integer
                  topologySortingAlgorithm:
                    type: string
                  workloads:
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                required:
                  - numMembers
                  - workloads
                type: object
            type: object
        served: true
        storage: true
