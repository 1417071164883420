apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: appgroups.appgroup.diktyo.x-k8s.io
spec:
  group: appgroup.diktyo.x-k8s.io
  scope: Namespaced
  names: {kind: AppGroup, plural: appgroups, singular: appgroup}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [numMembers, workloads]
              properties:
                numMembers: {type: integer, minimum: 1}
                topologySortingAlgorithm: {type: string}
                workloads:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
