helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  duplicate-deployment: all
  impossible-configmap: all
  missing-account: all
  missing-workload: all
  old-role-group: all
  unlabelled-pods: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: r-scheduler
  data:
    config.yaml: |
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: KubeSchedulerConfiguration
      leaderElection:
        leaderElect: false
      profiles:
        - schedulerName: network-aware-scheduler
          plugins:
            multiPoint:
              enabled: [{name: TopologicalSort}, {name: NetworkOverhead, weight: 5}]
              disabled: [{name: PrioritySort}]
          pluginConfig:
            - name: NetworkOverhead
              args:
                namespaces: [default]
                networkTopologyName: r-topology
                weightsName: UserDefined
---
cases:
  removed-config-version: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: r-scheduler
  data:
    config.yaml: |
      apiVersion: kubescheduler.config.k8s.io/v1beta3
      kind: KubeSchedulerConfiguration
      leaderElection:
        leaderElect: false
      profiles:
        - schedulerName: network-aware-scheduler
          plugins:
            multiPoint:
              enabled: [{name: TopologicalSort}, {name: NetworkOverhead, weight: 5}]
              disabled: [{name: PrioritySort}]
          pluginConfig:
            - name: NetworkOverhead
              args:
                namespaces: [default]
                networkTopologyName: r-topology
                weightsName: UserDefined
