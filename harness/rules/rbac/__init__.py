"""Checks that what roles and bindings name exists, and that they grant what the pods need."""
