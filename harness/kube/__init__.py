"""What a Kubernetes version serves, defaults and stores."""
