"""harness.yaml and the charts on disk become Cases."""
