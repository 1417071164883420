apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-queue
  labels: {{- include "queue.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "queue.selector" . | nindent 4 }}
  ports:
    - {name: amqp, port: 5672, targetPort: amqp}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-queue
  labels: {{- include "queue.labels" . | nindent 4 }}
spec:
  serviceName: {{ .Release.Name }}-queue
  selector:
    matchLabels: {{- include "queue.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "queue.labels" . | nindent 8 }}
    spec:
      containers:
        - name: queue
          image: {{ .Values.image }}:{{ .Chart.AppVersion }}
          ports:
            - {name: amqp, containerPort: 5672}
          volumeMounts:
            - {name: data, mountPath: /var/lib/queue}
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: {{- include (ternary "queue.labels" "queue.selector" .Values.storage.allLabels) . | nindent 10 }}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: {{ .Values.storage.size }}
