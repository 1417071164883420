image:
  repository: gocrane/craned
  # The chart's appVersion if empty.
  tag: ""

# auto turns the gate on only where the cluster serves the API that it needs. true and false force it.
autoscaling: auto
analysis: true
