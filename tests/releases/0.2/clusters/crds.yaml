apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: alarms.example.com}
spec:
  group: example.com
  names: {kind: Alarm, plural: alarms}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
