"""Models what a Kubernetes version serves, defaults and stores."""
