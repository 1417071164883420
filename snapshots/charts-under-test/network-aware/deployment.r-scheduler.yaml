helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-scheduler
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/instance: r
        app.kubernetes.io/name: scheduler
    template:
      metadata:
        labels:
          app.kubernetes.io/instance: r
          app.kubernetes.io/name: scheduler
      spec:
        containers:
          - name: scheduler
            command:
              - /bin/kube-scheduler
              - --config=/etc/scheduler/config.yaml
            image: registry.k8s.io/scheduler-plugins/kube-scheduler:v0.29.7
            volumeMounts:
              - name: config
                mountPath: /etc/scheduler
                readOnly: true
        serviceAccountName: r-scheduler
        volumes:
          - name: config
            configMap:
              name: r-scheduler
