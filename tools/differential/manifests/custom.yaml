apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues, singular: queue, shortNames: [qu], categories: [messaging]}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
      additionalPrinterColumns: [{name: Replicas, type: integer, jsonPath: .spec.replicas}]
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, properties: {replicas: {type: integer}}}
            spec:
              type: object
              required: [engine]
              properties:
                engine: {type: string, enum: [memory, disk]}
                replicas: {type: integer, format: int32, minimum: 1, maximum: 9, default: 1}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.25}
                topic: {type: string, pattern: "^[a-z][a-z0-9-]*$", minLength: 2, maxLength: 20}
                note: {type: string, nullable: true}
                durable: {type: boolean}
                since: {type: string, format: date-time}
                keep: {type: string, format: duration}
                address: {type: string, format: ipv4}
                key: {type: string, format: byte}
                surge: {x-kubernetes-int-or-string: true}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
                limits: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                source:
                  type: object
                  properties: {url: {type: string}, file: {type: string}}
                  oneOf: [{required: [url]}, {required: [file]}]
                listeners:
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: orders}
spec:
  engine: disk
  replicas: 3
  ratio: 0.5
  topic: orders
  note: null
  since: "2024-05-01T10:00:00Z"
  keep: 1h
  address: 192.0.2.1
  surge: 10%
  extra: {anything: [1]}
  tags: [a, b]
  limits: {messages: 100}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}}
  source: {url: "https://example.com"}
  listeners: [{port: 5672}, {port: 5672, protocol: UDP}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Pool, plural: pools}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: pools, namespace: retail}}}
  versions:
    - {name: v1alpha1, served: true, storage: false, deprecated: true, schema: {openAPIV3Schema: {type: object}}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: "self.metadata.name.size() <= 30", message: the name is too long}]
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: self.min <= self.max, message: min is above max}
                - {rule: "!has(self.spot) || !self.spot || has(self.zones)"}
              properties:
                min: {type: integer, default: 0}
                max: {type: integer, default: 10}
                spot: {type: boolean}
                family: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: self == oldSelf}]}
                memory: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isLessThan(quantity('1Ti'))"}]}
                drain: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "duration(self) >= duration('1s')"}]}
                zones:
                  type: array
                  maxItems: 5
                  items: {type: string, maxLength: 20}
                  x-kubernetes-validations: [{rule: "self.all(zone, zone.matches('^[a-z]+-[0-9]$'))"}]
---
apiVersion: example.com/v1
kind: Pool
metadata: {name: batch}
spec: {min: 1, max: 4, spot: true, family: large, memory: 16Gi, drain: 30s, zones: [west-1, west-2]}
