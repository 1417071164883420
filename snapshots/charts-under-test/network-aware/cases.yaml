helm-harness-snapshot: 1  # written by `helm-harness update`
cases:
  defaults: ["1.30"]
  duplicate-deployment: ["1.30"]
  impossible-configmap: ["1.30"]
  missing-account: ["1.30"]
  missing-workload: ["1.30"]
  old-role-group: ["1.30"]
  removed-config-version: ["1.30"]
  unlabelled-pods: ["1.30"]
files:
  - appgroup.r-shop.yaml
  - clusterrole.r-network.yaml
  - clusterrolebinding.r-network.yaml
  - clusterrolebinding.r-scheduler.yaml
  - configmap.r-scheduler.yaml
  - customresourcedefinition.appgroups.appgroup.diktyo.x-k8s.io.yaml
  - customresourcedefinition.networktopologies.networktopology.diktyo.x-k8s.io.yaml
  - deployment.r-cart.yaml
  - deployment.r-frontend.yaml
  - deployment.r-scheduler.yaml
  - networktopology.r-topology.yaml
  - serviceaccount.r-scheduler.yaml
