apiVersion: v1
kind: ConfigMap
metadata: {name: place, namespace: kube-public}
data: {region: north}
