helm-harness-snapshot: 1  # written by `helm-harness update`
---
cases:
  defaults: all
  impossible-configmap: all
  missing-account: all
  old-role-group: all
  removed-config-version: all
  unlabelled-pods: all
object:
  apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1
  kind: AppGroup
  metadata:
    name: r-shop
  spec:
    numMembers: 2
    topologySortingAlgorithm: KahnSort
    workloads:
      - workload:
          kind: Deployment
          name: r-cart
          selector: cart
      - dependencies:
          - maxNetworkCost: 20
            workload:
              kind: Deployment
              name: r-cart
              selector: cart
        workload:
          kind: Deployment
          name: r-frontend
          selector: frontend
---
cases:
  duplicate-deployment: all
object:
  apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1
  kind: AppGroup
  metadata:
    name: r-shop
  spec:
    numMembers: 2
    topologySortingAlgorithm: KahnSort
    workloads:
      - workload:
          kind: Deployment
          name: r-frontend
          selector: cart
      - dependencies:
          - maxNetworkCost: 20
            workload:
              kind: Deployment
              name: r-frontend
              selector: cart
        workload:
          kind: Deployment
          name: r-frontend
          selector: frontend
---
cases:
  missing-workload: all
object:
  apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1
  kind: AppGroup
  metadata:
    name: r-shop
  spec:
    numMembers: 2
    topologySortingAlgorithm: KahnSort
    workloads:
      - dependencies:
          - maxNetworkCost: 20
            workload:
              kind: Deployment
              name: r-payments
              selector: payments
        workload:
          kind: Deployment
          name: r-cart
          selector: cart
      - dependencies:
          - maxNetworkCost: 20
            workload:
              kind: Deployment
              name: r-cart
              selector: cart
        workload:
          kind: Deployment
          name: r-frontend
          selector: frontend
