# Parts of the API that few charts use.
apiVersion: v1
kind: PodTemplate
metadata: {name: drivers}
template:
  spec:
    containers: [{name: app, image: example.com/app:1}]
    volumes:
      - {name: a, awsElasticBlockStore: {volumeID: vol-1, partition: 1}}
      - {name: b, azureDisk: {diskName: d, diskURI: "https://example.com/d.vhd"}}
      - {name: c, azureFile: {secretName: s, shareName: s}}
      - {name: d, cephfs: {monitors: ["192.0.2.1:6789"]}}
      - {name: e, cinder: {volumeID: v, secretRef: {name: s}}}
      - {name: f, fc: {targetWWNs: [w], lun: 1}}
      - {name: g, flexVolume: {driver: example.com/flex, options: {a: b}}}
      - {name: h, flocker: {datasetName: d}}
      - {name: i, gcePersistentDisk: {pdName: p}}
      - {name: j, gitRepo: {repository: r, directory: d}}
      - {name: k, glusterfs: {endpoints: e, path: p}}
      - {name: l, iscsi: {targetPortal: t, iqn: "iqn.2001-04.com.example:a", lun: 0, initiatorName: "iqn.2001-04.com.example:b"}}
      - {name: m, photonPersistentDisk: {pdID: p}}
      - {name: o, portworxVolume: {volumeID: v}}
      - {name: p, quobyte: {registry: "example.com:7861", volume: v}}
      - {name: q, rbd: {monitors: [m], image: i}}
      - {name: r, scaleIO: {gateway: g, system: s, volumeName: v, secretRef: {name: s}}}
      - {name: s, storageos: {volumeName: v, secretRef: {name: s}}}
      - {name: t, vsphereVolume: {volumePath: p}}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext: {windowsOptions: {runAsUserName: 'NT AUTHORITY\SYSTEM', gmsaCredentialSpecName: web}}
  containers: [{name: app, image: example.com/app:1, securityContext: {runAsNonRoot: true}, ports: [{containerPort: 80}]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: modern}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: modern}}
  template:
    metadata: {labels: {app: modern}}
    spec:
      hostUsers: false
      resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 1Gi}}
      resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
      securityContext: {supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive, appArmorProfile: {type: Localhost, localhostProfile: app}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: modern}}, matchLabelKeys: [track]}
      initContainers:
        - {name: setup, image: example.com/setup:1, resources: {requests: {cpu: 1}}, ports: [{containerPort: 80, hostPort: 80}]}
      containers:
        - name: app
          image: example.com/app:1
          resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
          resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}, claims: [{name: gpu}]}
          securityContext: {procMount: Unmasked}
          volumeMounts: [{name: data, mountPath: /data, readOnly: true, recursiveReadOnly: Enabled}]
      volumes: [{name: data}]
---
apiVersion: v1
kind: Pod
metadata: {name: sleeper}
spec:
  serviceAccountName: sleeper
  resources: {limits: {cpu: 2, memory: 1Gi}}
  initContainers: [{name: proxy, image: example.com/proxy:1, restartPolicy: Always, startupProbe: {tcpSocket: {port: 80}}}]
  containers: [{name: app, image: example.com/app:1, resources: {limits: {cpu: 1}}, lifecycle: {preStop: {sleep: {seconds: 5}}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  manualSelector: true
  selector: {matchLabels: {app: manual}}
  template:
    metadata: {labels: {app: manual}}
    spec: {restartPolicy: Never, containers: [{name: work, image: example.com/work:1}]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: block}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  iscsi: {targetPortal: t, iqn: "iqn.2001-04.com.example:a", lun: 0, chapAuthSession: true, secretRef: {name: s}}
---
apiVersion: v1
kind: Service
metadata: {name: dual}
spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv6, IPv4], selector: {app: dual}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Secret
metadata: {name: token, annotations: {kubernetes.io/service-account.name: shop}}
type: kubernetes.io/service-account-token
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: sidecar}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: ledger}
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {mode: shared}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  spec:
    devices:
      requests:
        - {name: gpu, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}
        - {name: nic, firstAvailable: [{name: fast, deviceClassName: nic.example.com}]}
      constraints: [{requests: [gpu], matchAttribute: example.com/numa}]
