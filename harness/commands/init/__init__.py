"""Implements `init`, which writes a first harness.yaml and CI workflow for a repository."""
