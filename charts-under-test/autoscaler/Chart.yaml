apiVersion: v2
name: autoscaler
description: Crane's controller, which scales workloads ahead of predicted load
version: 0.1.0
appVersion: v0.11.0
