apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: retail
  labels: {app.kubernetes.io/name: shop}
  annotations: {example.com/owner: checkout team}
spec:
  replicas: 3
  minReadySeconds: 5
  revisionHistoryLimit: 4
  progressDeadlineSeconds: 300
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  selector:
    matchLabels: {app: shop}
    matchExpressions: [{key: tier, operator: In, values: [front]}]
  template:
    metadata: {labels: {app: shop, tier: front}, annotations: {checksum/config: abc}}
    spec:
      serviceAccountName: shop
      terminationGracePeriodSeconds: 30
      imagePullSecrets: [{name: registry}]
      containers:
        - name: app
          image: example.com/shop:1.2
          imagePullPolicy: IfNotPresent
          args: [--port=8080]
          ports:
            - {name: http, containerPort: 8080, protocol: TCP}
            - {name: dns, containerPort: 5353, hostPort: 5353, hostIP: 127.0.0.1, protocol: UDP}
          env:
            - {name: MODE, value: live}
            - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
            - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
            - {name: LEVEL, valueFrom: {configMapKeyRef: {name: shop, key: level, optional: true}}}
            - {name: TOKEN, valueFrom: {secretKeyRef: {name: shop, key: token}}}
          envFrom: [{prefix: SHOP_, configMapRef: {name: shop}}, {secretRef: {name: shop}}]
          resources:
            requests: {cpu: 100m, memory: 64Mi, ephemeral-storage: 1Gi, example.com/gpu: 1}
            limits: {cpu: 1, memory: 128Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
          livenessProbe:
            httpGet: {path: /live, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: "1"}]}
            periodSeconds: 10
            terminationGracePeriodSeconds: 5
          readinessProbe: {tcpSocket: {port: 8080}, successThreshold: 2}
          startupProbe: {exec: {command: [check]}, failureThreshold: 30}
          lifecycle: {preStop: {exec: {command: [drain]}}, postStart: {httpGet: {port: 8080}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: ledger
  replicas: 2
  podManagementPolicy: Parallel
  revisionHistoryLimit: 5
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers:
        - name: db
          image: example.com/db:9
          volumeMounts: [{name: data, mountPath: /data}]
          volumeDevices: [{name: raw, devicePath: /dev/raw}]
  volumeClaimTemplates:
    - metadata: {name: data, labels: {app: ledger}}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
    - metadata: {name: raw}
      spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata:
      labels: {app: agent}
      annotations: {container.apparmor.security.beta.kubernetes.io/agent: runtime/default}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      priorityClassName: system-node-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {operator: Exists}
        - {key: dedicated, operator: Equal, value: infra, effect: NoExecute, tolerationSeconds: 60}
      containers:
        - name: agent
          image: example.com/agent:2
          ports: [{containerPort: 9100, hostPort: 9100}]
          securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN]}}
          volumeMounts: [{name: root, mountPath: /host, readOnly: true, mountPropagation: Bidirectional}]
      volumes: [{name: root, hostPath: {path: /, type: Directory}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: spread}
spec:
  replicas: 2
  selector: {matchLabels: {app: spread}}
  template:
    metadata: {labels: {app: spread}}
    spec:
      containers: [{name: app, image: example.com/app:1}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: zone, operator: NotIn, values: [a]}, {key: cores, operator: Gt, values: ["4"]}]
                matchFields: [{key: metadata.name, operator: In, values: [node-1]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: spread}}, namespaces: [retail]}
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: zone
                labelSelector: {matchLabels: {app: cache}}
                namespaceSelector: {}
                matchLabelKeys: [pod-template-hash]
      topologySpreadConstraints:
        - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: spread}}}
        - {maxSkew: 2, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway, nodeTaintsPolicy: Honor}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec:
  replicas: 1
  selector: {app: legacy}
  template:
    metadata: {labels: {app: legacy}}
    spec: {containers: [{name: app, image: example.com/app:1}]}
---
apiVersion: v1
kind: Pod
metadata: {name: hardened, finalizers: [example.com/audit]}
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 30
  os: {name: linux}
  hostname: first
  subdomain: hardened
  runtimeClassName: sandbox
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.7, hostnames: [db.example.com]}]
  readinessGates: [{conditionType: example.com/ready}]
  schedulingGates: [{name: example.com/quota}]
  tolerations: [{key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]
  securityContext:
    runAsNonRoot: true
    runAsUser: 1000
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
    seccompProfile: {type: RuntimeDefault}
  initContainers:
    - {name: setup, image: example.com/setup:1, command: [prepare]}
    - {name: proxy, image: example.com/proxy:1, restartPolicy: Always}
  containers:
    - name: app
      image: example.com/app:1
      terminationMessagePolicy: FallbackToLogsOnError
      readinessProbe: {grpc: {port: 9000}}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: profiles/app.json}
        appArmorProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: volumes}
template:
  spec:
    containers:
      - name: app
        image: example.com/app:1
        volumeMounts:
          - {name: config, mountPath: /etc/app/app.ini, subPath: app.ini}
          - {name: scratch, mountPath: /tmp, subPathExpr: $(POD)}
    volumes:
      - {name: config, configMap: {name: app, defaultMode: 420, items: [{key: app.ini, path: app.ini, mode: 256}]}}
      - {name: keys, secret: {secretName: keys, optional: true}}
      - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
      - {name: data, persistentVolumeClaim: {claimName: data}}
      - {name: share, nfs: {server: files.example.com, path: /export}}
      - {name: vault, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: vault}}}
      - name: facts
        downwardAPI:
          items:
            - {path: labels, fieldRef: {fieldPath: metadata.labels}}
            - {path: memory, resourceFieldRef: {containerName: app, resource: limits.memory, divisor: 1Mi}}
      - name: identity
        projected:
          sources:
            - serviceAccountToken: {path: token, audience: vault, expirationSeconds: 3600}
            - configMap: {name: ca, items: [{key: ca.crt, path: ca.crt}]}
            - secret: {name: keys, items: [{key: tls.key, path: tls.key}]}
      - name: work
        ephemeral:
          volumeClaimTemplate:
            metadata: {labels: {use: work}}
            spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  completions: 4
  parallelism: 2
  completionMode: Indexed
  backoffLimit: 3
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 60
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 1}]}
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: migrate, operator: In, values: [1, 42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: example.com/migrate:1}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: queued}
spec:
  suspend: true
  template:
    metadata: {labels: {app: queued}}
    spec:
      restartPolicy: OnFailure
      nodeSelector: {pool: batch}
      containers: [{name: work, image: example.com/work:1, resources: {requests: {cpu: 500m}}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "*/15 2-4 * * MON"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 120
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata: {labels: {app: report}}
    spec:
      backoffLimit: 1
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: report, image: example.com/report:1}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
    - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
    - {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: orders}}}, target: {type: Value, value: 30}}}
    - type: Object
      object:
        describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: shop}
        metric: {name: hits}
        target: {type: Value, value: 2k}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
      selectPolicy: Min
      policies: [{type: Percent, value: 10, periodSeconds: 60}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: simple}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  maxReplicas: 3
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec: {minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: shop}}}
