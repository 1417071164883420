agent:
  image:
    repository: kubewharf/katalyst-agent
    # The chart's appVersion if empty.
    tag: ""
  # The out-of-band resource manager does the work of the QoS resource manager that only an
  # enhanced kubelet has.
  orm:
    enabled: true
    # none, best-effort, restricted, single-numa-node or numeric
    topologyPolicy: none
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  tolerations:
    - operator: Exists

controller:
  image:
    repository: kubewharf/katalyst-controller
    tag: ""
  replicas: 2
  resources:
    requests: {cpu: 50m, memory: 128Mi}
