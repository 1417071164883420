helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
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
        - schedulerName: gang-scheduler
          plugins:
            multiPoint:
              enabled: [{name: Coscheduling}]
              disabled: [{name: PrioritySort}]
          pluginConfig:
            - name: Coscheduling
              args:
                permitWaitingTimeSeconds: 10
