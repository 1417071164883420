"""Turns harness.yaml and the charts of a repository into Cases."""
