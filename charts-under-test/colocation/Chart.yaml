apiVersion: v2
name: colocation
description: Runs batch pods on the capacity that online services leave idle, with Katalyst
version: 0.1.0
appVersion: v0.5.0
kubeVersion: ">=1.20.0-0"
