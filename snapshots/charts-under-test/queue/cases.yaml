helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  account-after-hook: ["1.34"]
  defaults: ["1.34"]
  version-in-claims: ["1.34"]
files:
  - service.r-queue.yaml
  - statefulset.r-queue.yaml
