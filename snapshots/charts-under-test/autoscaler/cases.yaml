helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  defaults: ["1.25", "1.26"]
  gate-forced-on: ["1.26"]
files:
  - clusterrole.r-craned.yaml
  - clusterrolebinding.r-craned.yaml
  - deployment.r-craned.yaml
  - serviceaccount.r-craned.yaml
