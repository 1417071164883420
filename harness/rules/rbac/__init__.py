"""Roles and bindings: what they name must exist, and grant what the pods need."""
