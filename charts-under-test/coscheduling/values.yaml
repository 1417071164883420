image:
  repository: registry.k8s.io/scheduler-plugins/kube-scheduler
  # v0.N is built from Kubernetes 1.N, and must not be newer than the cluster.
  tag: v0.24.9
schedulerName: gang-scheduler
permitWaitingTimeSeconds: 10
