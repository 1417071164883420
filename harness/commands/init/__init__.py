"""`init`: a first harness.yaml and workflow, from what a repository holds."""
