"""Implements the `helm-harness` command line, as a thin front end on the engine."""
