- id: metrics-port
  summary: A container is told to serve metrics on a port that it does not declare.
  match: {image: "*/shop", kinds: [Deployment, Pod]}
  let:
    port: container.flag("metrics-port")
  when: port.present && port.known
  require: container.?ports.orValue([]).exists(each, string(each.containerPort) == port.value)
  error-if: image.version.satisfies(">=1") && cluster.minor >= 30
  at: --metrics-port
  message: --metrics-port is ${port.value}, which is not among the container's ports
  hint: add the port to ports
  examples:
    fail:
      - container: {image: example.com/shop:1.0.0, args: [--metrics-port=9090]}
    warn:
      - container: {image: example.com/shop:0.9.0, args: [--metrics-port=9090]}
    pass:
      - container: {image: example.com/shop:1.0.0, args: [--metrics-port=1], ports: [{containerPort: 1}]}

- id: owner
  match: {kinds: [Deployment, Service, Secret]}
  severity: warning
  require: object.metadata.?labels.owner.hasValue()
  message: ${object.metadata.name} of release ${release.name} has no owner
  examples:
    warn:
      - objects: [{apiVersion: v1, kind: Service, metadata: {name: a}}]
    pass:
      - objects: [{apiVersion: v1, kind: Service, metadata: {name: a, labels: {owner: b}}}]
