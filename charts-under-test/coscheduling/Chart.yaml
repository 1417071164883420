apiVersion: v2
name: coscheduling
description: A second scheduler that places all the pods of a group, or none
version: 0.1.0
kubeVersion: ">=1.19.0-0"
