# API versions that newer servers have dropped.
apiVersion: networking.k8s.io/v1beta1
kind: Ingress
metadata: {name: shop}
spec:
  backend: {serviceName: fallback, servicePort: 80}
  tls: [{hosts: [shop.example.com], secretName: shop-tls}]
  rules: [{host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {serviceName: shop, servicePort: http}}]}}]
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: shop}
spec: {rules: [{http: {paths: [{path: /a, backend: {serviceName: shop, servicePort: 80}}]}}]}
---
apiVersion: batch/v1beta1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "@hourly"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: report, image: example.com/report:1}]}}}}
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: shop}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: shop}}}
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  maxReplicas: 5
  metrics:
    - {type: Resource, resource: {name: cpu, targetAverageUtilization: 70}}
    - {type: Pods, pods: {metricName: requests, targetAverageValue: 1k}}
    - {type: External, external: {metricName: queue, targetValue: 30}}
    - {type: Object, object: {target: {kind: Service, name: shop}, metricName: hits, targetValue: 2k}}
---
apiVersion: autoscaling/v2beta2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {kind: Deployment, name: shop}
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.example.com
    clientConfig: {service: {name: inject, namespace: retail}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
---
apiVersion: rbac.authorization.k8s.io/v1beta1
kind: ClusterRoleBinding
metadata: {name: watcher}
roleRef: {kind: ClusterRole, name: watcher}
subjects: [{kind: ServiceAccount, name: shop, namespace: retail}]
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata:
  name: permissive
  annotations:
    seccomp.security.alpha.kubernetes.io/allowedProfileNames: "docker/default,runtime/default"
    apparmor.security.beta.kubernetes.io/defaultProfileName: runtime/default
spec:
  volumes: [hostPath, cephFS]
  allowedCapabilities: [NET_ADMIN]
  allowedHostPaths: [{pathPrefix: /var/log}]
  allowedUnsafeSysctls: [net.*]
  forbiddenSysctls: [kernel.shmmax]
  runtimeClass: {allowedRuntimeClassNames: [sandbox], defaultRuntimeClassName: sandbox}
  runAsUser: {rule: MustRunAs, ranges: [{min: 1, max: 2}]}
  runAsGroup: {rule: MustRunAs, ranges: [{min: 1, max: 2}]}
  seLinux: {rule: RunAsAny}
  fsGroup: {rule: RunAsAny}
  supplementalGroups: {rule: RunAsAny}
