"""Runs a real kube-apiserver on loopback, and asks it whether it accepts objects."""
