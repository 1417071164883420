# yaml-language-server: $schema=schemas/harness.schema.json
kube-versions: [1.30, 1.34]

clusters:
  vanilla: {}
  enhanced:
    features: [qos-resource-manager]

charts:
  charts-under-test/colocation:
    matrix:
      cluster: [vanilla, enhanced]
      orm:
        on: {set: {agent.orm.enabled: true}}
        off: {set: {agent.orm.enabled: false}}
    exclude: [{cluster: vanilla, orm: off}]
