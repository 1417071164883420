apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-shop
  labels: {owner: sales, chart: shop-{{ .Chart.Version }} }
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: shop
          image: {{ required "image is needed" .Values.image }}:{{ .Chart.AppVersion }}
          args: [--metrics-port={{ .Values.metricsPort }}, "--feature-gates=Cart=true,Gifts=false"]
          env:
            - {name: BUILD, value: "41"}
            - {name: NONCE, value: "nonce-{{ randAlphaNum 8 }}"}
          ports: [{name: metrics, containerPort: 9090}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-shop
spec:
  selector: {app: shop}
  ports: [{port: 80, targetPort: metrics}]
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-shop
data:
  token: {{ .Values.token | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-shop
data:
  {{- with lookup "v1" "ConfigMap" "kube-public" "place" }}
  region: {{ .data.region }}
  {{- end }}
  shop.yaml: |
    level: {{ .Values.level }}
    currency: EUR
