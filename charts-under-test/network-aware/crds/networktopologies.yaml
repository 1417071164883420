apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networktopologies.networktopology.diktyo.x-k8s.io
spec:
  group: networktopology.diktyo.x-k8s.io
  scope: Namespaced
  names: {kind: NetworkTopology, plural: networktopologies, singular: networktopology}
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
              required: [configmapName, weights]
              properties:
                configmapName: {type: string}
                weights:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
