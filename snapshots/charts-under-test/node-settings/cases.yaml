helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  capitalised-policy: ["1.34"]
  defaults: ["1.34"]
  period-in-days: ["1.34"]
files:
  - configmap.r-kubelet.yaml
