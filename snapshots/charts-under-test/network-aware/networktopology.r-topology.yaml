helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  duplicate-deployment: all
  missing-account: all
  missing-workload: all
  old-role-group: all
  removed-config-version: all
  unlabelled-pods: all
object:
  apiVersion: networktopology.diktyo.x-k8s.io/v1alpha1
  kind: NetworkTopology
  metadata:
    name: r-topology
  spec:
    configmapName: netperf-metrics
    weights:
      - name: UserDefined
---
cases:
  impossible-configmap: all
object:
  apiVersion: networktopology.diktyo.x-k8s.io/v1alpha1
  kind: NetworkTopology
  metadata:
    name: r-topology
  spec:
    configmapName: netperfMetrics
    weights:
      - name: UserDefined
