helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  flux: ["1.30", "1.34"]
files:
  - configmap.north.yaml
