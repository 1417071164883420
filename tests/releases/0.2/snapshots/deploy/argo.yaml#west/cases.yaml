helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  argo: ["1.30", "1.34"]
files:
  - configmap.west.yaml
