apiVersion: v2
name: node-settings
description: The kubelet configuration of a pool of latency-sensitive nodes
version: 0.1.0
