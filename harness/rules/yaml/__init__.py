"""Documents that are not Kubernetes objects."""
