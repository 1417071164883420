# Valid objects. A case's fields are merged into the map that holds the key HERE.
meta: {apiVersion: v1, kind: ConfigMap, metadata: {name: web, HERE: 1}}
any: {metadata: {name: web}, HERE: 1}
container:
  apiVersion: v1
  kind: PodTemplate
  metadata: {name: web}
  template:
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: tmp}]
      containers: [{name: app, image: app, HERE: 1}]
pod:
  apiVersion: v1
  kind: PodTemplate
  metadata: {name: web}
  template: {spec: {containers: &containers [{name: app, image: app}], HERE: 1}}
template:
  apiVersion: v1
  kind: PodTemplate
  metadata: {name: web}
  template: {spec: {containers: *containers}, HERE: 1}
volume:
  apiVersion: v1
  kind: PodTemplate
  metadata: {name: web}
  template: {spec: {containers: *containers, volumes: [{name: data, HERE: 1}]}}
Pod: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: *containers, HERE: 1}}
Deployment:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec: &workload
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: *containers}}
    HERE: 1
DaemonSet: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: *workload}
StatefulSet: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: *workload}
Job:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: web}
  spec: {template: &once {spec: {restartPolicy: Never, containers: *containers}}, HERE: 1}
CronJob:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: web}
  spec: {schedule: "@daily", jobTemplate: {spec: {template: *once}}, HERE: 1}
Service: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}], HERE: 1}}
Endpoints: {apiVersion: v1, kind: Endpoints, metadata: {name: web}, subsets: [{addresses: [{ip: 192.0.2.1}], HERE: 1}]}
EndpointSlice: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: web}, addressType: IPv4, HERE: 1}
Ingress: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{}], HERE: 1}}
path:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}, HERE: 1}]}}]}
IngressClass: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: web}, spec: {controller: example.com/a, HERE: 1}}
NetworkPolicy: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}, spec: {HERE: 1}}
HorizontalPodAutoscaler:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3, HERE: 1}
PodDisruptionBudget: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {HERE: 1}}
ConfigMap: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, HERE: 1}
Secret: {apiVersion: v1, kind: Secret, metadata: {name: web}, HERE: 1}
PersistentVolumeClaim:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: web}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, HERE: 1}
PersistentVolume:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: web}
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}, HERE: 1}
StorageClass: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: web}, provisioner: example.com/a, HERE: 1}
CSIDriver: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: web}, spec: {HERE: 1}}
rule:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: web}
  rules: [{apiGroups: [""], resources: [pods], verbs: [get], HERE: 1}]
ClusterRoleBinding:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: web}
  roleRef: {kind: ClusterRole, name: web}
  HERE: 1
webhook:
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: {name: web}
  webhooks:
    - {name: a.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: a, namespace: b}}, HERE: 1}
ValidatingAdmissionPolicy:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: web}
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
    validations: [{expression: "true"}]
    HERE: 1
ValidatingAdmissionPolicyBinding:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: web}
  spec: {policyName: web, validationActions: [Deny], HERE: 1}
APIService:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.example.com}
  spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, HERE: 1}
PriorityClass: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: web}, HERE: 1}
RuntimeClass: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: web}, handler: runc, HERE: 1}
limit: {apiVersion: v1, kind: LimitRange, metadata: {name: web}, spec: {limits: [{type: Container, HERE: 1}]}}
ResourceQuota: {apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {HERE: 1}}
FlowSchema:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: {name: web}
  spec: {priorityLevelConfiguration: {name: web}, HERE: 1}
PriorityLevelConfiguration:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: web}
  spec: {type: Limited, limited: {limitResponse: {type: Reject}, HERE: 1}}
PodSecurityPolicy:
  apiVersion: policy/v1beta1
  kind: PodSecurityPolicy
  metadata: {name: web}
  spec: {runAsUser: &any {rule: RunAsAny}, seLinux: *any, fsGroup: *any, supplementalGroups: *any, HERE: 1}
ResourceClaim: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: web}, spec: {devices: {HERE: 1}}}
