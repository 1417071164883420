helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  enhanced-orm=off: all
  vanilla-without-orm: all
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: r-agent
    labels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: colocation
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
    template:
      metadata:
        labels:
          app.kubernetes.io/component: agent
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: colocation
      spec:
        containers:
          - name: agent
            args:
              - --node-name=$(NODE_NAME)
              - --enable-reclaim=true
              - --agents=*,-katalyst-agent-orm
            command:
              - katalyst-agent
            env:
              - name: NODE_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: spec.nodeName
            image: kubewharf/katalyst-agent:v0.5.0
            resources:
              requests:
                cpu: 100m
                memory: 256Mi
            securityContext:
              privileged: true
            volumeMounts:
              - name: kubelet
                mountPath: /var/lib/kubelet
              - name: cgroup
                mountPath: /sys/fs/cgroup
        dnsPolicy: ClusterFirstWithHostNet
        hostNetwork: true
        serviceAccountName: r-agent
        tolerations:
          - operator: Exists
        volumes:
          - name: kubelet
            hostPath:
              path: /var/lib/kubelet
              type: Directory
          - name: cgroup
            hostPath:
              path: /sys/fs/cgroup
              type: Directory
---
cases:
  enhanced-orm=on: all
  vanilla-orm=on: all
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: r-agent
    labels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: colocation
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
    template:
      metadata:
        labels:
          app.kubernetes.io/component: agent
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: colocation
      spec:
        containers:
          - name: agent
            args:
              - --node-name=$(NODE_NAME)
              - --enable-reclaim=true
              - --agents=*
              - --topology-policy-name=none
            command:
              - katalyst-agent
            env:
              - name: NODE_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: spec.nodeName
            image: kubewharf/katalyst-agent:v0.5.0
            resources:
              requests:
                cpu: 100m
                memory: 256Mi
            securityContext:
              privileged: true
            volumeMounts:
              - name: kubelet
                mountPath: /var/lib/kubelet
              - name: cgroup
                mountPath: /sys/fs/cgroup
        dnsPolicy: ClusterFirstWithHostNet
        hostNetwork: true
        serviceAccountName: r-agent
        tolerations:
          - operator: Exists
        volumes:
          - name: kubelet
            hostPath:
              path: /var/lib/kubelet
              type: Directory
          - name: cgroup
            hostPath:
              path: /sys/fs/cgroup
              type: Directory
---
cases:
  numeric-policy: all
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: r-agent
    labels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: colocation
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
    template:
      metadata:
        labels:
          app.kubernetes.io/component: agent
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: colocation
      spec:
        containers:
          - name: agent
            args:
              - --node-name=$(NODE_NAME)
              - --enable-reclaim=true
              - --agents=*
              - --topology-policy-name=numeric
            command:
              - katalyst-agent
            env:
              - name: NODE_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: spec.nodeName
            image: kubewharf/katalyst-agent:v0.5.0
            resources:
              requests:
                cpu: 100m
                memory: 256Mi
            securityContext:
              privileged: true
            volumeMounts:
              - name: kubelet
                mountPath: /var/lib/kubelet
              - name: cgroup
                mountPath: /sys/fs/cgroup
        dnsPolicy: ClusterFirstWithHostNet
        hostNetwork: true
        serviceAccountName: r-agent
        tolerations:
          - operator: Exists
        volumes:
          - name: kubelet
            hostPath:
              path: /var/lib/kubelet
              type: Directory
          - name: cgroup
            hostPath:
              path: /sys/fs/cgroup
              type: Directory
---
cases:
  orm-without-topology-policy: all
object:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: r-agent
    labels:
      app.kubernetes.io/component: agent
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: colocation
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: colocation
    template:
      metadata:
        labels:
          app.kubernetes.io/component: agent
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: colocation
      spec:
        containers:
          - name: agent
            args:
              - --node-name=$(NODE_NAME)
              - --enable-reclaim=true
              - --agents=*
            command:
              - katalyst-agent
            env:
              - name: NODE_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: spec.nodeName
            image: kubewharf/katalyst-agent:v0.5.0
            resources:
              requests:
                cpu: 100m
                memory: 256Mi
            securityContext:
              privileged: true
            volumeMounts:
              - name: kubelet
                mountPath: /var/lib/kubelet
              - name: cgroup
                mountPath: /sys/fs/cgroup
        dnsPolicy: ClusterFirstWithHostNet
        hostNetwork: true
        serviceAccountName: r-agent
        tolerations:
          - operator: Exists
        volumes:
          - name: kubelet
            hostPath:
              path: /var/lib/kubelet
              type: Directory
          - name: cgroup
            hostPath:
              path: /sys/fs/cgroup
              type: Directory
