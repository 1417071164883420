helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases: all
object:
  apiVersion: v1
  kind: Service
  metadata:
    name: r-queue
    labels:
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: queue
      helm.sh/chart: queue-0.0.0-pinned
  spec:
    clusterIP: None
    ports:
      - name: amqp
        port: 5672
        targetPort: amqp
    selector:
      app.kubernetes.io/instance: r
      app.kubernetes.io/name: queue
