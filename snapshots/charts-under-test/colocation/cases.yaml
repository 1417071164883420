helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  enhanced-orm=off: ["1.30", "1.34"]
  enhanced-orm=on: ["1.30", "1.34"]
  numeric-policy: ["1.20"]
  orm-without-topology-policy: ["1.30", "1.34"]
  vanilla-orm=on: ["1.30", "1.34"]
  vanilla-without-orm: ["1.30", "1.34"]
files:
  - clusterrole.r-agent.yaml
  - clusterrole.r-controller.yaml
  - clusterrolebinding.r-agent.yaml
  - clusterrolebinding.r-controller.yaml
  - customresourcedefinition.customnoderesources.node.katalyst.kubewharf.io.yaml
  - daemonset.r-agent.yaml
  - deployment.r-controller.yaml
  - poddisruptionbudget.r-controller.yaml
  - serviceaccount.r-agent.yaml
  - serviceaccount.r-controller.yaml
