helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  account-after-hook: all
  defaults: all
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: r-queue
    labels:
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: queue
      helm.sh/chart: queue-0.0.0-pinned
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: queue
    serviceName: r-queue
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: queue
          helm.sh/chart: queue-0.0.0-pinned
      spec:
        containers:
          - name: queue
            image: registry.example.com/queue:2.4.0
            ports:
              - name: amqp
                containerPort: 5672
            volumeMounts:
              - name: data
                mountPath: /var/lib/queue
    volumeClaimTemplates:
      - metadata:
          name: data
          labels:
            app.kubernetes.io/instance: r
            app.kubernetes.io/name: queue
        spec:
          accessModes:
            - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
---
cases:
  version-in-claims: all
object:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: r-queue
    labels:
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: queue
      helm.sh/chart: queue-0.0.0-pinned
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: queue
    serviceName: r-queue
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: queue
          helm.sh/chart: queue-0.0.0-pinned
      spec:
        containers:
          - name: queue
            image: registry.example.com/queue:2.4.0
            ports:
              - name: amqp
                containerPort: 5672
            volumeMounts:
              - name: data
                mountPath: /var/lib/queue
    volumeClaimTemplates:
      - metadata:
          name: data
          labels:
            app.kubernetes.io/instance: r
            app.kubernetes.io/name: queue
            helm.sh/chart: queue-0.0.0-pinned
        spec:
          accessModes:
            - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
