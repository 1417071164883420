# Changes to the seeds of tools/differential, by Kind/name. `old` is applied to both sides, then `new` to one.
# `at` is the field that we refuse on 1.34; without it, the change is accepted there.
Deployment/shop:
  - {new: {spec.selector.matchLabels.tier: front}, at: "spec.selector.matchLabels[tier]"}
  - {new: {spec.selector.matchExpressions: null}, at: spec.selector.matchExpressions}
  - {new: {spec.template.metadata.labels.extra: a, spec.replicas: 1}}
  - {old: {spec.strategy: null}, new: {spec.strategy: {type: Recreate}}}
DaemonSet/agent:
  - {new: {spec.selector: {matchExpressions: [{key: app, operator: In, values: [agent]}]}}, at: spec.selector.matchExpressions}
  - {new: {spec.selector.matchExpressions: []}}
ReplicaSet/spread:
  - {old: {spec.template.metadata.labels.a: b}, new: {spec.selector.matchLabels.a: b}, at: "spec.selector.matchLabels[a]"}
ReplicationController/legacy:
  - {old: {spec.template.metadata.labels.a: b}, new: {spec.selector.a: b}}
StatefulSet/ledger:
  - {old: {spec.template.metadata.labels.a: b}, new: {spec.selector.matchLabels.a: b}, at: "spec.selector.matchLabels[a]"}
  - {new: {spec.serviceName: other}, at: spec.serviceName}
  - {new: {spec.podManagementPolicy: null}, at: spec.podManagementPolicy}
  - {old: {spec.podManagementPolicy: OrderedReady}, new: {spec.podManagementPolicy: null}}
  - {new: {spec.volumeClaimTemplates.0.metadata.labels.chart: db-2}, at: "spec.volumeClaimTemplates[0].metadata.labels[chart]"}
  - {new: {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 2Gi}, at: "spec.volumeClaimTemplates[0].spec.resources.requests[storage]"}
  - {new: {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 1024Mi}}
  - {new: {spec.volumeClaimTemplates.1.spec.storageClassName: ""}, at: "spec.volumeClaimTemplates[1].spec.storageClassName"}
  - {new: {spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.apiVersion: v1, spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.metadata.annotations: {}}}
  - {new: {spec.revisionHistoryLimit: 6}}
  - {new: {spec.replicas: 5, spec.updateStrategy: {type: OnDelete}}}
Job/queued:
  - {new: {spec.template.spec.containers.0.image: other}, at: "spec.template.spec.containers[0].image"}
  - {new: {spec.template.spec.containers.0.securityContext: {}}, at: "spec.template.spec.containers[0].securityContext"}
  - {new: {spec.template.spec.securityContext: {}, spec.template.spec.containers.0.resources.requests.cpu: 0.5}}
  - {new: {spec.template.spec.nodeSelector.pool: other, spec.template.metadata.labels.a: b}}
  - {new: {spec.template.spec.affinity: {nodeAffinity: {}}}}
  - {new: {spec.template.spec.affinity: {podAffinity: {}}}, at: spec.template.spec.affinity}
  - {old: {spec.suspend: null}, new: {spec.template.metadata.labels.a: b}, at: "spec.template.metadata.labels[a]"}
  - {new: {spec.parallelism: 3, spec.backoffLimit: 1}}
  - {new: {spec.completions: 3}, at: spec.completions}
  - {old: {spec.completions: 2}, new: {spec.completionMode: Indexed}, at: spec.completionMode}
  - {new: {spec.managedBy: example.com/queue}, at: spec.managedBy}
  - {old: {spec.manualSelector: true, spec.selector: {matchLabels: {app: queued}}, spec.template.metadata.labels.a: b}, new: {spec.selector.matchLabels.a: b}, at: "spec.selector.matchLabels[a]"}
Job/migrate:
  - {old: &lasting {spec.ttlSecondsAfterFinished: null}, new: {spec.completions: 6, spec.parallelism: 6}}
  - {old: *lasting, new: {spec.completions: 6}, at: spec.completions}
  - {old: *lasting, new: {spec.backoffLimitPerIndex: 2}, at: spec.backoffLimitPerIndex}
  - {old: *lasting, new: {spec.podFailurePolicy: null}, at: spec.podFailurePolicy}
  - {old: *lasting, new: {spec.successPolicy: null}, at: spec.successPolicy}
CronJob/report:
  - {new: {spec.jobTemplate.spec.template.spec.containers.0.image: other}}
Pod/hardened:
  - {new: {spec.containers.0.image: "example.com/app:latest", spec.initContainers.0.image: other}}
  - {new: {spec.containers.0.args: [a]}, at: "spec.containers[0].args"}
  - {new: {spec.activeDeadlineSeconds: 60}}
  - {new: {spec.activeDeadlineSeconds: 601}, at: spec.activeDeadlineSeconds}
  - {new: {spec.tolerations: [{operator: Exists}, {key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}
  - {new: {spec.tolerations: null}, at: spec.tolerations}
  - {new: {spec.schedulingGates: null, spec.nodeSelector: {a: b}}}
  - {new: {spec.schedulingGates: [{name: other}]}, at: spec.schedulingGates}
  - {old: {spec.nodeSelector: {a: b}}, new: {spec.nodeSelector.a: c}, at: "spec.nodeSelector[a]"}
  - {old: {spec.schedulingGates: null}, new: {spec.nodeSelector: {a: b}}, at: "spec.nodeSelector[a]"}
  - {old: &zoned {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}, new: {spec.affinity: null}, at: spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms}
  - {old: *zoned, new: {spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Exists}]}}
  - {new: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/setup: unconfined}}, at: "metadata.annotations[container.apparmor.security.beta.kubernetes.io/setup]"}
Service/shop:
  - {new: {spec.clusterIP: None}, at: spec.clusterIP}
  - {old: {spec.clusterIP: ""}, new: {spec.selector.app: other}}
  - {new: {spec.type: NodePort}}
  - {new: {spec.ipFamilies: [IPv6]}, at: "spec.ipFamilies[0]"}
Service/peers:
  - {new: {spec.clusterIP: null}}
  - {new: {spec.clusterIP: null, spec.type: NodePort}, at: spec.type}
  - {new: {spec.clusterIP: 10.96.0.9}, at: spec.clusterIP}
  - {old: {spec.ipFamilies: [IPv4]}, new: {spec.ipFamilies: [IPv6]}}
Service/resolver:
  - {new: {spec.clusterIP: 10.96.0.54}, at: spec.clusterIP}
  - {new: {spec.clusterIP: null}}
  - {new: {spec.type: ClusterIP}}
  - {new: {spec: {type: ExternalName, externalName: example.com}}}
  - {old: {spec.ipFamilyPolicy: RequireDualStack, spec.clusterIPs: [10.96.0.53, "fd00:10:96::5"]}, new: {spec.clusterIPs.1: "fd00:10:96::6"}, at: "spec.clusterIPs[1]"}
Service/remote:
  - {new: {spec: {clusterIP: None}}}
Service/edge:
  - {new: {spec.loadBalancerClass: null}, at: spec.loadBalancerClass}
  - {new: {spec.healthCheckNodePort: 31998}, at: spec.healthCheckNodePort}
  - {new: {spec.healthCheckNodePort: null}}
  - {new: {spec.ports.0.nodePort: 30444}}
EndpointSlice/outside-1:
  - {new: {addressType: IPv6, endpoints: []}, at: addressType}
IngressClass/public:
  - {new: {spec.controller: example.com/other}, at: spec.controller}
  - {new: {spec.parameters: null}}
ConfigMap/frozen:
  - {new: {data.level: info}, at: "data[level]"}
  - {new: {binaryData: {a: aGk=}}, at: "binaryData[a]"}
  - {new: {immutable: false}, at: immutable}
  - {new: {metadata.labels: {a: b}}}
ConfigMap/shop:
  - {new: {immutable: true, data.level: info}}
Secret/shop:
  - {new: {stringData.note: other}, at: "stringData[note]"}
  - {new: {data: null, stringData.token: hello}}
Secret/shop-tls:
  - {new: {type: null}, at: type}
  - {old: {type: Opaque}, new: {type: null}}
PersistentVolumeClaim/data:
  - {new: {spec.resources.requests.storage: 9Gi}}
  - {new: {spec.resources.requests.storage: 7Gi}, at: "spec.resources.requests[storage]"}
  - {new: {spec.resources.limits: {storage: 9Gi}}, at: "spec.resources.limits[storage]"}
  - {new: {spec.accessModes: [ReadWriteMany]}, at: "spec.accessModes[0]"}
  - {new: {spec.storageClassName: slow}, at: spec.storageClassName}
  - {new: {spec.storageClassName: null}, at: spec.storageClassName}
  - {new: {spec.selector: null}, at: spec.selector}
  - {new: {spec.volumeMode: Block}, at: spec.volumeMode}
  - {new: {spec.dataSource.name: weekly}, at: spec.dataSource}
  - {new: {spec.dataSource: null}}
  - {old: {spec.volumeName: a}, new: {spec.volumeName: b}, at: spec.volumeName}
PersistentVolumeClaim/plain:
  - {new: {spec.storageClassName: fast}}
  - {new: {spec.dataSource: {kind: Bucket, name: dropped}}}
  - {old: &noted {metadata.annotations: {volume.beta.kubernetes.io/storage-class: fast}}, new: {metadata.annotations: null, spec.storageClassName: fast}}
  - {old: *noted, new: {metadata.annotations: null}, at: "metadata.annotations[volume.beta.kubernetes.io/storage-class]"}
PersistentVolume/local:
  - {new: {spec.local.path: /other}, at: spec.local.path}
  - {new: {spec.volumeMode: Block}, at: spec.volumeMode}
  - {new: {spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.values: [b]}, at: "spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0]"}
  - {old: {spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key: beta.kubernetes.io/arch}, new: {spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key: kubernetes.io/arch}}
  - {new: {spec.capacity.storage: 1Gi}}
PersistentVolume/remote:
  - {old: &iscsi {spec.csi: null, spec.iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2020-01.com.example:a"}}, new: {spec.iscsi.lun: 0, spec.iscsi.chapAuthDiscovery: false}}
  - {old: *iscsi, new: {spec.iscsi.lun: 1}, at: spec.iscsi.lun}
  - {new: {spec.csi.controllerExpandSecretRef: {name: a, namespace: b}, spec.csi.readOnly: false}}
  - {new: {spec.nodeAffinity.required.nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
StorageClass/fast:
  - {new: {provisioner: example.com/other}, at: provisioner}
  - {new: {parameters.type: hdd}, at: "parameters[type]"}
  - {old: {parameters: {}}, new: {allowVolumeExpansion: false}, at: parameters}
  - {new: {reclaimPolicy: Retain}, at: reclaimPolicy}
  - {new: {volumeBindingMode: null}, at: volumeBindingMode}
  - {new: {reclaimPolicy: null, allowVolumeExpansion: false, allowedTopologies: null}}
VolumeAttributesClass/gold:
  - {new: {parameters.iops: "1"}, at: "parameters[iops]"}
CSIStorageCapacity/zone-a:
  - {new: {storageClassName: slow}, at: storageClassName}
  - {new: {capacity: 2Ti}}
CSIDriver/disks.example.com:
  - {new: {spec.attachRequired: null}, at: spec.attachRequired}
  - {new: {spec.volumeLifecycleModes: [Persistent]}, at: spec.volumeLifecycleModes}
  - {new: {spec.fsGroupPolicy: None}}
  - {new: {spec.podInfoOnMount: false}}
  - {new: {spec.storageCapacity: true}}
  - {new: {spec.tokenRequests: null}}
RoleBinding/shop:
  - {new: {roleRef.kind: ClusterRole}, at: roleRef.kind}
  - {new: {roleRef.apiGroup: null, subjects: null}}
ClusterRoleBinding/watcher:
  - {new: {roleRef.name: other}, at: roleRef.name}
PriorityClass/high:
  - {new: {value: 1}, at: value}
  - {new: {preemptionPolicy: null}, at: preemptionPolicy}
  - {new: {description: null}}
RuntimeClass/sandbox:
  - {new: {handler: kata}, at: handler}
  - {new: {overhead: null}}
ResourceQuota/retail:
  - {new: {spec.scopes: null}, at: spec.scopes}
  - {old: {spec.scopes: [NotTerminating, NotBestEffort]}, new: {spec.scopes: [NotBestEffort, NotTerminating], spec.scopeSelector: null}}
PodDisruptionBudget/shop:
  - {new: {spec.selector.matchLabels.app: other}}
CustomResourceDefinition/pools.example.com:
  - {new: {spec.scope: Namespaced}, at: spec.scope}
  - {new: {spec.names.kind: Pond}, at: spec.names.kind}
  - {new: {spec.versions.1.name: v2}, at: spec.versions}
  - {new: {spec.versions.0.name: v1beta1, spec.names.shortNames: [po]}}
  - {new: {spec.versions.0.storage: true, spec.versions.1.storage: false}}
ResourceClaimTemplate/gpu:
  - {new: {spec.spec.devices.requests.0.exactly.allocationMode: null, spec.spec.devices.requests.1.firstAvailable.0.count: 1}}
  - {new: {spec.spec.devices.requests.0.exactly.capacity: {requests: {memory: 1Gi}}}}
  - {new: {spec.spec.devices.requests.0.exactly.count: 3}, at: "spec.spec.devices.requests[0].exactly.count"}
