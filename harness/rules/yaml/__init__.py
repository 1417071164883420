"""Checks that each document is a Kubernetes object."""
