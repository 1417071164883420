apiVersion: v2
name: till
version: 1.2.0
