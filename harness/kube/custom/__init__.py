"""Models what the server does with a custom resource, given its CRD's schema."""
