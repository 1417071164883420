"""What Kubernetes 1.N serves and how it reads: API catalog, schemas, YAML, quantities, CEL."""
