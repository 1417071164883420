apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: ours, namespace: sales}
spec: {url: "https://charts.example.com"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: north, namespace: sales}
spec:
  chart:
    spec: {chart: till, version: 1.2.0, sourceRef: {kind: HelmRepository, name: ours}}
  values: {currency: NOK}
