apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: west}
spec:
  destination: {namespace: sales}
  source:
    repoURL: https://charts.example.com
    chart: till
    targetRevision: 1.2.0
    helm: {valuesObject: {currency: GBP}}
