apiVersion: v2
name: network-aware
description: A shop whose services are scheduled close to those that they call
version: 0.1.0
kubeVersion: ">=1.29.0-0"
