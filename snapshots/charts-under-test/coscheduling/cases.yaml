helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  defaults: ["1.24"]
  newer-than-cluster: ["1.19"]
files:
  - clusterrole.r-pod-groups.yaml
  - clusterrolebinding.r-pod-groups.yaml
  - clusterrolebinding.r-scheduler.yaml
  - configmap.r-scheduler.yaml
  - deployment.r-scheduler.yaml
  - serviceaccount.r-scheduler.yaml
