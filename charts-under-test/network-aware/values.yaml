scheduler:
  name: network-aware-scheduler
  image:
    repository: registry.k8s.io/scheduler-plugins/kube-scheduler
    tag: v0.29.7
  configVersion: v1

rbac:
  # The domain of the AppGroup and NetworkTopology API groups.
  domain: diktyo.x-k8s.io
  # Whether the role goes to my-scheduler, as in examples that circulate, and not to the chart's account.
  exampleAccount: false

topology:
  configMapName: netperf-metrics

# Whether the pods carry the labels that tie them to the AppGroup.
appGroupLabels: true
# Each becomes a Deployment and a member of the AppGroup, with its key as the selector.
services:
  frontend:
    name: frontend
    image: example.com/shop/frontend:1.4.0
    calls: [cart]
  cart:
    name: cart
    image: example.com/shop/cart:1.4.0
    calls: []
