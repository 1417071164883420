helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: customnoderesources.node.katalyst.kubewharf.io
  helm-harness/from: crds/
  spec:
    group: node.katalyst.kubewharf.io
    names:
      kind: CustomNodeResource
      plural: customnoderesources
      singular: customnoderesource
    scope: Cluster
    versions:
      - name: v1alpha1
        schema:
          openAPIV3Schema:
            description: What the agent found that a node can lend to batch pods.
            properties:
              spec:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              status:
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
        served: true
        storage: true
        subresources:
          status: {}
