"""The helm-harness command: a thin front end on the engine."""
