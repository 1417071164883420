helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  capitalised-policy: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: r-kubelet
  data:
    config.yaml: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      maxPods: 110
      systemReserved:
        cpu: "500m"
      cpuManagerPolicy: Static
      cpuManagerReconcilePeriod: 10s
---
cases:
  defaults: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: r-kubelet
  data:
    config.yaml: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      maxPods: 110
      systemReserved:
        cpu: "500m"
      cpuManagerPolicy: static
      cpuManagerReconcilePeriod: 10s
---
cases:
  period-in-days: all
object:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: r-kubelet
  data:
    config.yaml: |
      apiVersion: kubelet.config.k8s.io/v1beta1
      kind: KubeletConfiguration
      maxPods: 110
      systemReserved:
        cpu: "500m"
      cpuManagerPolicy: static
      cpuManagerReconcilePeriod: 1d
